package listing

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/views"
)

// Notifications returns one page of notifications, marked with which of them the caller has read.
// A link to a task that no node has is left out.
func (r *Reader) Notifications(c echo.Context, size int) (page Page[bell.Notification], err error) {
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return page, err
	}
	tasks, err := r.runner.Tasks.Known(c.Request().Context())
	if err != nil {
		return page, err
	}
	var rows []bell.Notification
	if caller := route.Caller(c); caller.Only.IsLimited() {
		rows, err = r.notificationsWithin(c.Request().Context(), caller.Only, page.After, size+1)
	} else {
		rows, err = r.runner.Bell.List(c.Request().Context(), caller.User.ID, page.After, size+1)
	}
	page.Items, page.Next = Cut(rows, size, func(n bell.Notification) int64 { return n.ID })
	for i, n := range page.Items {
		if leadsToUnknownTask(n.URL, tasks) {
			page.Items[i].URL = ""
		}
	}
	return page, err
}

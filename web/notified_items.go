package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) notifiedItemsPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	var page views.NotifiedItemsPage
	if page.NotificationID, err = form.ID(c, views.FieldNotification); err != nil {
		return err
	}
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return err
	}
	ids, err := s.runner.Bell.ParkedIDs(ctx, page.NotificationID, page.After, pageSize+1)
	if err != nil {
		return err
	}
	ids, page.Next = listing.Cut(ids, pageSize, func(id int64) int64 { return id })
	// Nil ids would stand for every item.
	if len(ids) > 0 {
		if page.Items, err = s.lists.ParkedByID(ctx, ids); err != nil {
			return err
		}
	}
	return show(s, c, views.SectionParked, views.NotifiedItems, page)
}

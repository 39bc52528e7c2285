package web

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

// listNotifications returns one page of notifications, as the caller has read them.
func (s *server) listNotifications(c echo.Context, size int) (page views.NotificationsPage, err error) {
	if page.After, err = idField(c, views.FieldAfter); err != nil {
		return page, err
	}
	rows, err := s.runner.Bell.List(c.Request().Context(), currentUser(c).ID, page.After, size+1)
	page.Notifications, page.Next = cutPage(rows, size, func(n bell.Notification) int64 { return n.ID })
	return page, err
}

func (s *server) notificationsPage(c echo.Context) error {
	page, err := s.listNotifications(c, pageSize)
	if err != nil {
		return err
	}
	page.Channels = s.runner.AlertChannels()
	return show(s, c, views.SectionNotifications, views.Notifications, page)
}

func (s *server) markRead(c echo.Context) error {
	id, err := pathID(c)
	if err != nil {
		return err
	}
	if err := s.runner.Bell.MarkRead(c.Request().Context(), currentUser(c).ID, id); err != nil {
		return err
	}
	s.record(c, "notification.read", strconv.FormatInt(id, 10), "")
	to := back(c, views.PathNotifications)
	if !strings.HasPrefix(to, views.PathNotifications) {
		// The notification was opened, and what it links to is the answer.
		return s.redirect(c, to)
	}
	return s.report(c, to, goodNews("The notification is marked as read."))
}

func (s *server) markAllRead(c echo.Context) error {
	through, err := idField(c, views.FieldThrough)
	if err != nil {
		return err
	}
	if through == 0 {
		return invalidParam("there was nothing to mark as read")
	}
	if err := s.runner.Bell.MarkAllRead(c.Request().Context(), currentUser(c).ID, through); err != nil {
		return err
	}
	s.record(c, "notification.read", "all through "+strconv.FormatInt(through, 10), "")
	return s.report(c, back(c, views.PathNotifications), goodNews("All notifications are marked as read."))
}

func (s *server) testAlert(c echo.Context) error {
	ctx, to := c.Request().Context(), back(c, views.PathNotifications)
	ids, err := s.runner.TestAlert(ctx, who(c))
	if errors.Is(err, runner.ErrNoAlerts) {
		return s.report(c, to, views.Flash{Tone: views.Warning, Text: "Nothing was sent: belfry.yaml has no webhook or email under alerts. Add one and restart Belfry."})
	}
	if err != nil {
		return err
	}
	channels := strings.Join(s.runner.AlertChannels(), " and ")
	s.record(c, "alert.test", channels, "")
	flash := goodNews("A test alert is on its way by %s.", channels)
	flash.Link, flash.LinkText = views.JobsPath(job.Filter{}, 0), "See the jobs"
	if len(ids) == 1 {
		flash.Link, flash.LinkText = views.JobPath(ids[0]), fmt.Sprintf("See job #%d", ids[0])
	}
	return s.report(c, to, flash)
}

func (s *server) apiNotifications(c echo.Context) error {
	limit, err := limitField(c)
	if err != nil {
		return err
	}
	page, err := s.listNotifications(c, limit)
	if err != nil {
		return err
	}
	for i, n := range page.Notifications {
		if n.URL != "" {
			page.Notifications[i].URL = s.base.String() + n.URL
		}
	}
	return answerList(c, page.Notifications, idCursor(page.Next))
}

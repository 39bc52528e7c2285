package web

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) notificationsPage(c echo.Context) error {
	list, err := s.lists.Notifications(c, pageSize)
	if err != nil {
		return err
	}
	page := views.NotificationsPage{
		Notifications: list.Items,
		After:         list.After,
		Next:          list.Next,
		Channels:      s.runner.AlertChannels(),
	}
	return show(s, c, views.SectionNotifications, views.Notifications, page)
}

func (s *server) markRead(c echo.Context) error {
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	if err := s.runner.Bell.MarkRead(c.Request().Context(), route.Caller(c).User.ID, id); err != nil {
		return err
	}
	s.note(c, "notification.read", strconv.FormatInt(id, 10), audit.Details{})
	to := back(c, views.PathNotifications)
	if !strings.HasPrefix(to, views.PathNotifications) {
		// The user followed the notification's link, so that page needs no flash.
		return s.redirect(c, to)
	}
	return s.report(c, to, goodNews("The notification is marked as read."))
}

func (s *server) markAllRead(c echo.Context) error {
	through, err := form.ID(c, views.FieldThrough)
	if err != nil {
		return err
	}
	if through == 0 {
		return problem.InvalidParam("there was nothing to mark as read")
	}
	if err := s.runner.Bell.MarkAllRead(c.Request().Context(), route.Caller(c).User.ID, through); err != nil {
		return err
	}
	s.note(c, "notification.read", strconv.FormatInt(through, 10), audit.Details{AllRead: true})
	return s.report(c, back(c, views.PathNotifications), goodNews("All notifications are marked as read."))
}

func (s *server) testAlert(c echo.Context) error {
	to := back(c, views.PathNotifications)
	ids, err := s.runner.TestAlert(c.Request().Context(), route.Caller(c).Name)
	if errors.Is(err, runner.ErrNoAlerts) {
		return s.report(c, to, views.Flash{
			Tone: views.Warning,
			Text: "Nothing was sent: belfry.yaml has no webhook or email under alerts. Add one and run belfry reload.",
		})
	}
	if err != nil {
		return err
	}
	channels := views.ChannelWords(s.runner.AlertChannels())
	s.note(c, "alert.test", channels, audit.Details{})
	flash := goodNews("A test alert is on its way by %s.", channels)
	flash.Link = views.JobsPath(job.Filter{}, 0)
	flash.LinkText = "See the jobs"
	if len(ids) == 1 {
		flash.Link = views.JobPath(ids[0])
		flash.LinkText = fmt.Sprintf("See job #%d", ids[0])
	}
	return s.report(c, to, flash)
}

package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/views"
)

func (s *server) overviewPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	var page views.OverviewPage
	if page.TasksPage, err = s.listTasks(ctx); err != nil {
		return err
	}
	if page.Backfills, err = s.runner.Tasks.Backfills(ctx); err != nil {
		return err
	}
	return show(s, c, views.SectionOverview, views.Overview, page)
}

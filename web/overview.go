package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// overviewPage reads only kept counts and the heads of indexes, so a long history does not slow it.
func (s *server) overviewPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	var page views.HomePage
	if page.States, err = s.lists.TaskStates(ctx); err != nil {
		return err
	}
	if page.Types, err = s.runner.Jobs.Stats(ctx); err != nil {
		return err
	}
	if page.Schedules, err = s.listSchedules(ctx, page.States, page.Types); err != nil {
		return err
	}
	if page.Parked, err = s.runner.Failures.Summary(ctx, failure.Filter{}, views.MaxGroupsShown); err != nil {
		return err
	}
	if page.Streaks, err = s.runner.Failures.Streaks(ctx); err != nil {
		return err
	}
	if page.Causes, err = s.runner.Jobs.LargestCauses(ctx, job.Filter{}, views.HomeCauses); err != nil {
		return err
	}
	if page.Servers, err = s.runner.Tasks.Nodes(ctx); err != nil {
		return err
	}
	if page.Requests, err = s.runner.Tasks.WaitingRequests(ctx, ""); err != nil {
		return err
	}
	if page.Backfills, err = s.runner.Tasks.Backfills(ctx); err != nil {
		return err
	}
	if page.Locks, err = s.runner.Locks.List(ctx); err != nil {
		return err
	}
	if page.Running, err = s.runner.Runs.List(ctx, task.Filter{Status: task.Running, Limit: views.HomeRows + 1}); err != nil {
		return err
	}
	if page.Processing, err = s.processingJobs(ctx, views.HomeRows); err != nil {
		return err
	}
	// The nodes come after the work, so that none which has just joined is missing.
	if page.Nodes, err = s.node.Members(ctx); err != nil {
		return err
	}
	if page.Services, err = s.runner.Services.Statuses(ctx); err != nil {
		return err
	}
	if page.Pools, err = s.runner.Pools(ctx); err != nil {
		return err
	}
	if page.Hours, err = s.runner.Runs.Hours(ctx, 24); err != nil {
		return err
	}
	if s.node.DB.DiskIsFull(ctx) {
		page.FullDisk = s.node.DB.Address.Path
	}
	return show(s, c, views.SectionOverview, views.Home, page)
}

package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// stoppedBackfill finds the backfill in the path, unless it is running.
func (s *server) stoppedBackfill(c echo.Context) (b task.BackfillState, err error) {
	id, err := form.PathID(c)
	if err != nil {
		return b, err
	}
	all, err := s.runner.Tasks.Backfills(c.Request().Context())
	if err != nil {
		return b, err
	}
	i := slices.IndexFunc(all, func(b task.BackfillState) bool { return b.ID == id })
	switch {
	case i < 0:
		return b, problem.NotFound("that backfill has finished or was discarded")
	case all[i].Running:
		return b, problem.InvalidParam("that backfill is running, so nothing was changed")
	}
	return all[i], nil
}

func (s *server) resumeBackfill(c echo.Context) error {
	b, err := s.stoppedBackfill(c)
	if err != nil {
		return err
	}
	ticket, err := s.runner.Tasks.Resume(c.Request().Context(), b.ID, route.Caller(c).Name)
	if err != nil {
		return err
	}
	s.note(c, "backfill.resume", b.Task, audit.BackfillDetails(b))
	return s.reportDays(c, ticket, func() views.Flash {
		return goodNews("The backfill of %s has reached its last day.", b.Task)
	})
}

func (s *server) discardBackfill(c echo.Context) error {
	b, err := s.stoppedBackfill(c)
	if err != nil {
		return err
	}
	if err := s.runner.Tasks.Discard(c.Request().Context(), b.ID); err != nil {
		return err
	}
	s.note(c, "backfill.discard", b.Task, audit.BackfillDetails(b))
	return s.report(c, back(c, views.TaskPath(b.Task)),
		goodNews("The backfill of %s is discarded, with %s left. Any date can still be run from the calendar.",
			b.Task, count(len(b.Left), "day")))
}

// runDays is Run now for a request of several days.
func (s *server) runDays(c echo.Context, request task.Request) error {
	// These are read only once the ticket has ended.
	var ran, unfinished, passed int
	request.Progress = func(p task.Progress) {
		switch {
		case p.Run.ID == 0:
			passed++
		case p.Run.Unfinished || p.Run.Status == task.Skipped:
			unfinished++
		default:
			ran++
		}
	}
	ticket, err := s.changes.StartRun(c.Request().Context(), route.Caller(c), request)
	if err != nil {
		return err
	}
	return s.reportDays(c, ticket, func() views.Flash {
		flash := goodNews("%s finished %s.", request.Task, count(ran, "day"))
		if unfinished > 0 {
			flash.Tone = views.Warning
			flash.Text += fmt.Sprintf(" It left %s unfinished.", count(unfinished, "day"))
		}
		if passed > 0 {
			flash.Text += fmt.Sprintf(" It passed over %s that had already run.", count(passed, "day"))
		}
		return flash
	})
}

// reportDays reports a request of several days. No run's page shows them all, so it
// leads back to the form's page. finished gives the flash if the last day ended well.
func (s *server) reportDays(c echo.Context, ticket *task.Ticket, finished func() views.Flash) error {
	run, err := s.awaitMoment(c, ticket)
	if err != nil {
		return err
	}
	flash := runFlash(run)
	switch {
	case run.Status == task.Running:
		flash = views.Flash{Tone: views.Busy, Text: fmt.Sprintf("The backfill of %s has started at %s.", run.Task, run.Date)}
	case run.Status == task.Failed || run.Status == task.Cancelled:
		why := strings.TrimSuffix(cmp.Or(run.Message, run.Code), ".")
		flash.Text = fmt.Sprintf("%s stopped at %s: %s.", run.Task, run.Date, why)
	case run.Status == task.OK && !run.Unfinished:
		flash = finished()
	}
	return s.report(c, back(c, views.TaskPath(run.Task)), flash)
}

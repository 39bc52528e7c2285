package web

import (
	"cmp"
	"errors"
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

var errBackfillGone = problem.NotFound("that backfill has finished or was discarded, or is listed anew with more days")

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
		return b, errBackfillGone
	case all[i].Running:
		return b, task.ErrBackfillRunning
	}
	return all[i], nil
}

func (s *server) stopBackfill(c echo.Context) error {
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	b, err := s.runner.Tasks.StopBackfill(c.Request().Context(), id, route.Caller(c).Name)
	if errors.Is(err, task.ErrBackfillNotFound) {
		return errBackfillGone
	}
	if err != nil {
		return err
	}
	s.note(c, "backfill.stop", b.Task, audit.BackfillDetails(b))
	flash := goodNews("The backfill of %s is being stopped. No further day starts.", b.Task)
	return s.report(c, back(c, views.TaskPath(b.Task)), flash)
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
	_, flash, err := s.awaitDays(c, ticket, b.NeedForce, func() views.Flash {
		flash := goodNews("The backfill of %s has reached its last day.", b.Task)
		if rest, err := s.stoppedBackfill(c); err == nil {
			warn(&flash, "It left "+count(len(rest.Left), "day")+" unfinished.")
		}
		return flash
	})
	if err != nil {
		return err
	}
	return s.report(c, back(c, views.TaskPath(b.Task)), flash)
}

// discardQuestion asks before Discard. Once the backfill is gone or running, it leads back.
func (s *server) discardQuestion(c echo.Context) error {
	b, err := s.stoppedBackfill(c)
	if errors.Is(err, errBackfillGone) || errors.Is(err, task.ErrBackfillRunning) {
		return s.redirect(c, back(c, views.PathHome))
	}
	if err != nil {
		return err
	}
	page := views.DiscardPage{Backfill: b, Back: back(c, views.TaskPath(b.Task))}
	return show(s, c, views.SectionTasks, views.DiscardQuestion, page)
}

// discardBackfill takes no more than its question showed, since a backfill never gains days.
func (s *server) discardBackfill(c echo.Context) error {
	b, err := s.stoppedBackfill(c)
	if err != nil {
		return err
	}
	if form.Value(c, views.FieldConfirm) != "1" {
		return s.redirect(c, views.DiscardQuestionPath(b.ID, back(c, "")))
	}
	b, err = s.runner.Tasks.DiscardStopped(c.Request().Context(), b.ID)
	if err != nil {
		return err
	}
	s.note(c, "backfill.discard", b.Task, audit.BackfillDetails(b))
	return s.report(c, back(c, views.TaskPath(b.Task)),
		goodNews("The backfill of %s is discarded, with %s left. Any date can still be run from the calendar.",
			b.Task, count(len(b.Left), "day")))
}

// runDays is Run now for a request of several days. No run's page shows them all, so it leads back to the form's page.
func (s *server) runDays(c echo.Context, t task.Task, request task.Request, needForce []string) error {
	// These are read only once the ticket has ended.
	var ran, unfinished, passed int
	request.Progress = func(p task.Progress) {
		switch {
		case slices.Contains(needForce, p.Run.Date):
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
	run, flash, err := s.awaitDays(c, ticket, needForce, func() views.Flash {
		flash := goodNews("%s finished %s.", request.Task, count(ran, "day"))
		if unfinished > 0 {
			warn(&flash, "It left "+count(unfinished, "day")+" unfinished.")
		}
		if passed > 0 {
			flash.Text += fmt.Sprintf(" It passed over %s that had already run.", count(passed, "day"))
		}
		return flash
	})
	if err != nil {
		return err
	}
	return s.reportRun(c, t, run, flash)
}

// awaitDays words how a request of several days stands after a moment. finished gives the flash if its last day ended well.
func (s *server) awaitDays(
	c echo.Context, ticket *task.Ticket, needForce []string, finished func() views.Flash,
) (task.Run, views.Flash, error) {
	run, err := s.awaitMoment(c, ticket)
	if err != nil && run.ID == 0 {
		return run, views.Flash{}, err
	}
	flash := runFlash(run)
	switch {
	case err != nil:
		flash.Tone = views.Warning
		flash.Text = fmt.Sprintf("%s was stopped after %s.", run.Task, run.Date)
	case run.Status == task.Running:
		flash = views.Flash{Tone: views.Busy, Text: fmt.Sprintf("The backfill of %s has started at %s.", run.Task, run.Date)}
	case run.Status == task.Failed || run.Status == task.Cancelled:
		why := strings.TrimSuffix(cmp.Or(run.Message, run.Code), ".")
		flash.Text = fmt.Sprintf("%s stopped at %s: %s.", run.Task, run.Date, why)
	case run.Status == task.OK && !run.Unfinished:
		flash = finished()
	case run.Reason == task.AlreadyRan && len(needForce) > 0:
		flash.Text = run.Task + " had no day to run."
	}
	if len(needForce) > 0 {
		warn(&flash, views.NeedForceWords(needForce))
	}
	return run, flash, nil
}

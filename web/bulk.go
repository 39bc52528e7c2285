package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

var (
	errNoneParked      = problem.NotFound("nothing was changed: no such item is parked any more, or its state has changed")
	errQuestionExpired = problem.NotFound("nothing was changed: the question is too old; ask again from the list")
)

// requestReader reads the records that a form names, and whether the verb asks before it changes several of them.
type requestReader func(echo.Context, bulk.Verb) (req bulk.Request, asks bool, err error)

// act answers a button for jobs or parked items. If the form is the answer to
// a question, it starts the action that the question counted. Otherwise it
// counts, and then asks or starts.
func (s *server) act(c echo.Context, verb bulk.Verb, read requestReader) error {
	if form.Value(c, views.FieldBulk) != "" {
		action, err := s.questionedAction(c, verb)
		if err != nil {
			return err
		}
		return s.startAction(c, action)
	}
	req, asks, err := read(c, verb)
	if err != nil {
		return err
	}
	action, err := s.bulk.Count(c.Request().Context(), route.Caller(c).Name, req)
	switch {
	case err != nil:
		return err
	case action.Total+action.Spared == 0 && verb.OnItems():
		return errNoneParked
	case asks && action.Total > 1 && form.Value(c, views.FieldConfirm) != "1":
		// The question has an address of its own, so the browser can go back to it without posting again.
		return s.redirect(c, views.QuestionPath(action, backToList(c, verb)))
	}
	return s.startAction(c, action)
}

func (s *server) questionedAction(c echo.Context, verb bulk.Verb) (bulk.Action, error) {
	id, ok := form.ParseID(form.Value(c, views.FieldBulk))
	if !ok {
		return bulk.Action{}, problem.ErrNotFound
	}
	action, err := s.bulk.Get(c.Request().Context(), id)
	switch {
	case errors.Is(err, bulk.ErrNotFound):
		return action, errQuestionExpired
	case err != nil:
		return action, err
	case action.Verb != verb || action.State == bulk.Counting:
		return action, problem.ErrNotFound
	}
	return action, nil
}

// questionPage asks whether to start a counted action. Once that has started, it leads to the list.
func (s *server) questionPage(verb bulk.Verb) echo.HandlerFunc {
	return func(c echo.Context) error {
		action, err := s.questionedAction(c, verb)
		if err != nil {
			return err
		}
		if action.State != bulk.Counted {
			return s.redirect(c, backToList(c, verb))
		}
		action.Filter.CauseText = s.node.Secrets.Scrub(action.Filter.CauseText)
		return show(s, c, sectionOf(verb), views.BulkQuestion, views.BulkPage{Action: action, Back: backToList(c, verb)})
	}
}

// startAction reports on an action that ends within a moment, and otherwise leads to the page that follows it.
func (s *server) startAction(c echo.Context, action bulk.Action) error {
	ctx := c.Request().Context()
	answerBy := time.Now().Add(s.moment)
	progressPath := views.BulkPath(action, backToList(c, action.Verb))
	work, err := s.bulk.Start(ctx, s.stopping, action.ID, route.Caller(c).Name)
	if errors.Is(err, bulk.ErrStarted) {
		return s.redirect(c, progressPath)
	}
	if err != nil {
		return err
	}
	patience := s.moment
	if action.Total <= bulk.BatchSize {
		// One batch has no progress to show.
		patience = readTimeout
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := work.Wait(waiting)
	switch {
	case err == nil && action.Verb.OnItems():
		return s.reportOnItems(c, result, answerBy)
	case err == nil:
		return s.report(c, backToList(c, action.Verb), views.BulkReport(result.Action))
	case result.Stopped && result.Changed == 0:
		return err
	}
	return s.redirect(c, progressPath)
}

func (s *server) bulkPage(c echo.Context, section views.Section, list string) error {
	ctx := c.Request().Context()
	id, ok := form.ParseID(form.Value(c, views.FieldBulk))
	if !ok {
		return problem.ErrNotFound
	}
	action, err := s.bulk.Get(ctx, id)
	switch {
	case errors.Is(err, bulk.ErrNotFound):
		const text = "There is no report of this action any more. The audit log has what it changed."
		return s.report(c, back(c, list), views.Flash{Tone: views.Warning, Text: text})
	case err != nil:
		return err
	case action.State == bulk.Running:
		// Where no node calls Runner.Serve, nothing else would take over from a dead one.
		if _, err := s.bulk.Resume(ctx, s.stopping); err != nil {
			return err
		}
	case action.State != bulk.Ended:
		return problem.ErrNotFound
	}
	return show(s, c, section, views.BulkProgress, views.BulkPage{Action: action, Back: back(c, list)})
}

// runningActions returns the actions that go on for the list at a path, on any node.
func (s *server) runningActions(ctx context.Context, list string) ([]bulk.Action, error) {
	running, err := s.bulk.Running(ctx)
	return slices.DeleteFunc(running, func(a bulk.Action) bool { return views.BulkList(a.Verb) != list }), err
}

func backToList(c echo.Context, verb bulk.Verb) string { return back(c, views.BulkList(verb)) }

func sectionOf(verb bulk.Verb) views.Section {
	if verb.OnItems() {
		return views.SectionParked
	}
	return views.SectionJobs
}

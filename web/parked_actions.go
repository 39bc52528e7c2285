package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

var errNoneParked = problem.New(http.StatusNotFound, "not_found", "nothing was changed: no such item is parked any more")

// selection is the items that a form names. The empty filter matches
// everything, so it is returned only when the form asks for all.
func (s *server) selection(c echo.Context) (failure.Filter, error) {
	all, err := form.Bool(c, views.FieldAll, false)
	if err != nil {
		return failure.Filter{}, err
	}
	if !all {
		ids, err := tickedIDs(c, "item")
		return failure.Filter{IDs: ids}, err
	}
	filter, err := listing.ParkedFilter(c)
	if err == nil && filter.Search != "" {
		filter.IDs, err = searchToAct(s, c, s.runner.Failures.Search, filter)
	}
	return filter, err
}

// countedSelection refuses a selection that holds nothing.
func (s *server) countedSelection(c echo.Context) (filter failure.Filter, matches int, err error) {
	if filter, err = s.selection(c); err != nil {
		return filter, 0, err
	}
	if matches, err = s.runner.Failures.Count(c.Request().Context(), filter); err == nil && matches == 0 {
		err = errNoneParked
	}
	return filter, matches, err
}

// describeSelection is a selection as the audit log shows it. One item goes by
// its own id, which still means something once its record is gone.
func (s *server) describeSelection(ctx context.Context, filter failure.Filter) string {
	if len(filter.IDs) == 1 {
		if item, err := s.runner.Failures.Get(ctx, filter.IDs[0]); err == nil {
			return fmt.Sprintf("%s item %q", item.Queue, item.ItemID)
		}
	}
	if len(filter.IDs) > 0 && filter.Search == "" {
		return fmt.Sprint("records ", filter.IDs)
	}
	return fmt.Sprintf("queue=%q state=%q cause=%q search=%q", filter.Queue, filter.State, filter.Cause, filter.Search)
}

// changeParked applies a change to a selection, for a user or the API, and
// returns how many items it met.
func (s *server) changeParked(c echo.Context, action string, filter failure.Filter, change func(context.Context, failure.Filter) (int, error)) (int, error) {
	// A large change goes in batches, which a closed tab must not cut short.
	ctx := context.WithoutCancel(c.Request().Context())
	target := s.describeSelection(ctx, filter)
	n, err := change(ctx, filter)
	if note := bulkNote(c, err); n > 0 || note != "" {
		s.record(c, action, target, count(n, "item")+note)
	}
	return n, err
}

func (s *server) retry(c echo.Context, filter failure.Filter) (due int, tickets []*task.Ticket, err error) {
	due, err = s.changeParked(c, "parked.retry", filter, func(ctx context.Context, filter failure.Filter) (n int, err error) {
		n, tickets, err = s.runner.Tasks.Retry(ctx, filter, route.Caller(c).Name)
		return n, err
	})
	return due, tickets, err
}

func (s *server) retryParked(c echo.Context) error {
	filter, matches, err := s.countedSelection(c)
	if err != nil {
		return err
	}
	b := s.beginBulk(c, views.PathParked, "Preparing to retry", "item", matches)
	filter.Progress = b.advance
	due, tickets, err := s.retry(c, filter)
	if err != nil {
		return b.end("", views.Flash{}, err)
	}
	if len(tickets) == 0 {
		return b.end(s.backToParked(c, filter), goodNews("Made %s due. No task here has that queue, so its owner's next batch does the retry.", count(due, "item")), nil)
	}
	if b.answered() {
		b.answerBy = time.Now().Add(s.moment)
	}
	moment, cancel := context.WithDeadline(context.WithoutCancel(c.Request().Context()), b.answerBy)
	defer cancel()
	flash, runID, err := awaitRetries(moment, due, tickets)
	if flash.Tone == views.Busy && fromItemPage(c, filter) {
		return b.end(views.PathParked, flash, err) // the item may be gone before its page loads
	}
	if runID == 0 {
		return b.end(s.backToParked(c, filter), flash, err)
	}
	path := views.RunPath(runID)
	if b.answered() {
		flash = views.Flash{Tone: views.Good, Text: "A run is now retrying " + count(due, "item") + ".", Link: path, LinkText: "Follow the run"}
	}
	return b.end(path, flash, nil)
}

// awaitRetries words how a retry's runs stand when moment ends. runID is set if there is one, and it goes on.
func awaitRetries(moment context.Context, due int, tickets []*task.Ticket) (flash views.Flash, runID int64, err error) {
	var flashes []views.Flash
	for _, ticket := range tickets {
		// Each waits for its task's lock, so it may not even start in time.
		started, _ := ticket.Started(moment)
		run, err := ticket.Wait(moment)
		switch {
		case err == nil:
			flashes = append(flashes, runFlash(run))
		case !errors.Is(err, context.DeadlineExceeded):
			return flash, 0, err
		case len(tickets) == 1 && started.ID != 0:
			return views.Flash{Tone: views.Good, Text: "Started a run to retry " + count(due, "item") + ". Its report appears here when it ends."}, started.ID, nil
		default:
			return views.Flash{
				Tone: views.Busy, Link: views.PathRuns, LinkText: "See the runs",
				Text: "Retrying " + count(due, "item") + ". A retry waits for its task's lock, and its run will have the report.",
			}, 0, nil
		}
	}
	return joinFlashes(flashes), 0, nil
}

func (s *server) clearParked(c echo.Context) error {
	return s.confirmThenChange(c, views.PathClearParked, "parked.clear", "Clearing", s.runner.Failures.Clear,
		"Cleared %s. A cleared item starts afresh in the next batch.")
}

func (s *server) dismissParked(c echo.Context) error {
	return s.confirmThenChange(c, views.PathDismissParked, "parked.dismiss", "Dismissing", s.runner.Failures.Dismiss,
		"Dismissed %s. A dismissed item stays out of batches until it is retried or cleared.")
}

// confirmThenChange asks first if the selection holds more than one item. news has a %s for the count.
func (s *server) confirmThenChange(c echo.Context, path, action, doing string, change func(context.Context, failure.Filter) (int, error), news string) error {
	filter, matches, err := s.countedSelection(c)
	if err != nil {
		return err
	}
	if matches > 1 && form.Value(c, views.FieldConfirm) != "1" {
		return s.confirmPage(c, views.ConfirmParkedPage{Action: path, Filter: filter, Count: matches, Back: back(c, views.PathParked)})
	}
	b := s.beginBulk(c, views.PathParked, doing, "item", matches)
	filter.Progress = b.advance
	n, err := s.changeParked(c, action, filter, change)
	return b.end(s.backToParked(c, filter), goodNews(news, count(n, "item")), err)
}

func (s *server) confirmPage(c echo.Context, page views.ConfirmParkedPage) error {
	newest, err := s.runner.Failures.List(c.Request().Context(), page.Filter, 0, 1)
	if err != nil {
		return err
	}
	if len(newest) > 0 {
		page.Example = newest[0].LastError
	}
	return show(s, c, views.SectionParked, views.ConfirmParked, page)
}

// backToParked is the form's page, or the list if that page's item is now gone.
func (s *server) backToParked(c echo.Context, filter failure.Filter) string {
	if fromItemPage(c, filter) {
		if _, err := s.runner.Failures.Get(c.Request().Context(), filter.IDs[0]); errors.Is(err, failure.ErrNotFound) {
			return views.PathParked
		}
	}
	return back(c, views.PathParked)
}

func fromItemPage(c echo.Context, filter failure.Filter) bool {
	return len(filter.IDs) == 1 && strings.HasPrefix(back(c, views.PathParked), views.ParkedItemPath(filter.IDs[0]))
}

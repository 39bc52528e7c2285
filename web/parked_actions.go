package web

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) retryParked(c echo.Context) error { return s.act(c, bulk.RetryItems, s.itemsRequest) }

func (s *server) clearParked(c echo.Context) error { return s.act(c, bulk.ClearItems, s.itemsRequest) }

func (s *server) dismissParked(c echo.Context) error {
	return s.act(c, bulk.DismissItems, s.itemsRequest)
}

func (s *server) itemsRequest(c echo.Context, verb bulk.Verb) (req bulk.Request, asks bool, err error) {
	filter, err := s.itemSelection(c, verb)
	return bulk.OnItems(verb, filter), verb != bulk.RetryItems, err
}

// itemSelection is the items that a form names. The empty filter matches
// everything, so it is returned only when the form asks for all.
func (s *server) itemSelection(c echo.Context, verb bulk.Verb) (failure.Filter, error) {
	all, err := form.Bool(c, views.FieldAll, false)
	if err != nil {
		return failure.Filter{}, err
	}
	filter, err := listing.ParkedFilter(c)
	if err != nil {
		return filter, err
	}
	if !all {
		// An item that somebody has dismissed since it was shown stays dismissed.
		shownActive := filter.State != "" && filter.State != failure.Dismissed
		ids, err := tickedIDs(c, "item")
		return failure.Filter{IDs: ids, ExceptDismissed: verb == bulk.RetryItems && shownActive}, err
	}
	if filter.Search == "" {
		return filter, nil
	}
	filter.IDs, _, err = search(s, c, s.runner.Failures.Search, filter)
	return filter, err
}

// reportOnItems waits until answerBy for the runs of a retry.
func (s *server) reportOnItems(c echo.Context, result bulk.Result, answerBy time.Time) error {
	if len(result.Tickets) == 0 {
		return s.report(c, s.backToParked(c, result.Action), views.BulkReport(result.Action))
	}
	waiting, cancel := context.WithDeadline(c.Request().Context(), answerBy)
	defer cancel()
	var flashes []views.Flash
	for _, ticket := range result.Tickets {
		// Each waits for its task's lock, so it may not even start in time.
		started, _ := ticket.Started(waiting)
		run, err := ticket.Wait(waiting)
		switch {
		case err == nil:
			flashes = append(flashes, runFlash(run))
		case !errors.Is(err, context.DeadlineExceeded):
			return err
		case len(result.Tickets) == 1 && started.ID != 0:
			flash := goodNews("Started a run to retry %s. Its report appears here when it ends.", count(result.Changed, "item"))
			return s.report(c, views.RunPath(started.ID), views.WithOmissions(flash, result.Action))
		case isFromItemPage(c, result.Action):
			// The item may be gone before its page loads.
			return s.report(c, views.PathParked, views.BulkReport(result.Action))
		default:
			return s.report(c, back(c, views.PathParked), views.BulkReport(result.Action))
		}
	}
	return s.report(c, s.backToParked(c, result.Action), views.WithOmissions(joinFlashes(flashes), result.Action))
}

// backToParked is the form's page, or the list if that page's item is now gone.
func (s *server) backToParked(c echo.Context, action bulk.Action) string {
	if isFromItemPage(c, action) {
		_, err := s.runner.Failures.Get(c.Request().Context(), action.First[0].ID)
		if errors.Is(err, failure.ErrNotFound) {
			return views.PathParked
		}
	}
	return back(c, views.PathParked)
}

func isFromItemPage(c echo.Context, action bulk.Action) bool {
	return len(action.First) == 1 && strings.HasPrefix(back(c, views.PathParked), views.ParkedItemPath(action.First[0].ID))
}

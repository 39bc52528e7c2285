package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) retryJobs(c echo.Context) error { return s.act(c, bulk.RetryJobs, s.jobsRequest) }

func (s *server) cancelJobs(c echo.Context) error { return s.act(c, bulk.CancelJobs, s.jobsRequest) }

func (s *server) jobsRequest(c echo.Context, verb bulk.Verb) (req bulk.Request, asks bool, err error) {
	filter, err := s.jobSelection(c, verb)
	req = bulk.OnJobs(verb, filter)
	for _, text := range c.Request().Form[views.FieldUncancelled] {
		if id, ok := form.ParseID(text); ok {
			req.ShownUncancelled = append(req.ShownUncancelled, id)
		}
	}
	// A retry of more than the failed jobs could undo cancellations or delays unseen.
	asks = verb == bulk.CancelJobs || req.All && filter.Status != job.Failed
	return req, asks, err
}

// jobSelection is the jobs that a form names. The empty filter matches
// everything, so it is returned only when the form asks for all.
func (s *server) jobSelection(c echo.Context, verb bulk.Verb) (job.Filter, error) {
	all, err := form.Bool(c, views.FieldAll, false)
	if err != nil {
		return job.Filter{}, err
	}
	filter, err := listing.JobFilter(c)
	if err != nil {
		return job.Filter{}, err
	}
	if !all {
		var ticked job.Filter
		if verb == bulk.RetryJobs {
			// A job that somebody has cancelled since it was shown stays cancelled.
			ticked.Status = filter.Status
		}
		ticked.IDs, err = tickedIDs(c, "job")
		return ticked, err
	}
	if filter.Search != "" {
		filter.IDs, _, err = search(s, c, s.runner.Jobs.Search, filter)
	}
	return filter, err
}

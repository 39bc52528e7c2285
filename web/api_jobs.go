package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/job"
)

const maxJobsAtOnce = 1000

// enqueued has an id for one job, and ids for an array.
type enqueued struct {
	ID  int64   `json:"id,omitzero"`
	IDs []int64 `json:"ids,omitzero"`
}

// apiEnqueue is not audited: it is the application's daily traffic, and each job is its own record.
func (s *server) apiEnqueue(c echo.Context) error {
	requests, single, err := job.DecodeFirst(c.Request().Body, maxJobsAtOnce+1)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if err != nil {
		return err
	}
	if len(requests) > maxJobsAtOnce {
		return &problem{http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the jobs are over the limit of %d in one request", maxJobsAtOnce)}
	}
	ids, err := s.runner.Jobs.Enqueue(c.Request().Context(), requests...)
	if err != nil {
		return err
	}
	if single {
		return c.JSON(http.StatusOK, enqueued{ID: ids[0]})
	}
	return c.JSON(http.StatusOK, enqueued{IDs: append([]int64{}, ids...)})
}

func (s *server) apiJobs(c echo.Context) error {
	limit, err := limitField(c)
	if err != nil {
		return err
	}
	filter, err := jobFilter(c)
	if err != nil {
		return err
	}
	filter.UniqueKey = field(c, "unique_key")
	jobs, next, err := s.listJobs(c, filter, limit)
	if err != nil {
		return err
	}
	return answerList(c, jobs, idCursor(next))
}

type jobDetail struct {
	job.Job
	History []job.Attempt `json:"history"` // "attempts" is their number
}

func (s *server) apiJob(c echo.Context) error {
	j, err := s.findJob(c)
	if err != nil {
		return err
	}
	attempts, err := s.runner.Jobs.Attempts(c.Request().Context(), j.ID)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, jobDetail{j, append([]job.Attempt{}, attempts...)})
}

func (s *server) apiRetryJob(c echo.Context) error {
	j, report, err := s.apiChangeJob(c, "job.retry", s.runner.Jobs.Retry)
	switch {
	case err != nil:
		return err
	case len(report.Merged) > 0:
		return c.JSON(http.StatusOK, answer{Status: "ok", MergedInto: report.Merged[0].Into})
	case report.Done == 0 && j.Status != job.Pending:
		return &problem{http.StatusConflict, "not_retryable", fmt.Sprintf("job %d cannot be retried: it is being processed, has completed or was never valid", j.ID)}
	}
	return c.JSON(http.StatusOK, answer{Status: "ok"})
}

func (s *server) apiCancelJob(c echo.Context) error {
	j, report, err := s.apiChangeJob(c, "job.cancel", s.runner.Jobs.Cancel)
	if err != nil {
		return err
	}
	if report.Done == 0 && !j.Cancelling {
		return &problem{http.StatusConflict, "not_running", fmt.Sprintf("job %d has already ended", j.ID)}
	}
	return c.JSON(http.StatusOK, answer{Status: "ok"})
}

// apiChangeJob changes the job in the path, and returns it as it was before.
func (s *server) apiChangeJob(c echo.Context, action string, change func(context.Context, job.Filter) (job.Report, error)) (job.Job, job.Report, error) {
	j, err := s.findJob(c)
	if err != nil {
		return j, job.Report{}, err
	}
	report, err := s.changeJobs(c, action, job.Filter{IDs: []int64{j.ID}}, change)
	return j, report, err
}

func (s *server) apiJobTypes(c echo.Context) error {
	types, err := s.runner.Jobs.Stats(c.Request().Context())
	if err != nil {
		return err
	}
	return answerByName(c, types, func(t job.Stats) string { return t.Type })
}

// apiSwitch is the handler that turns something on or off.
func apiSwitch(set func(echo.Context, bool) error, to bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := set(c, to); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, answer{Status: "ok"})
	}
}

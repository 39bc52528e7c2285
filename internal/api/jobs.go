package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/job"
)

func (a *API) jobRoutes() []route.Route {
	return []route.Route{{
		Method: http.MethodPost,
		Path:   "/api/v1/jobs",
		Access: route.APIToken.With(auth.Enqueue),
		Scope:  route.ByHandler,
		Handle: a.enqueue,
		OpenAPI: openapi.Usage{
			ID:      "enqueue",
			Summary: "Enqueue one job, answering `id`, or up to 1000, answering `ids`.",
			Body:    &openapi.Schema{AnyOf: []openapi.Schema{*schemaFor[newJob](), *schemaFor[[]newJob]()}},
			Answer:  schemaFor[enqueued](),
		},
	}, {
		Method: http.MethodGet,
		Path:   "/api/v1/jobs",
		Access: route.APIToken.With(auth.ReadData),
		Scope:  route.ByHandler,
		Handle: a.listJobs,
		OpenAPI: listUsage[job.Job]("listJobs", "List jobs.",
			textFilter("type"), openapi.Query("status", schemaFor[job.Status](), ""), textFilter("unique_key"),
			textFilter("order_key"), textFilter("cause"), searchFilter),
	}, {
		Method:  http.MethodGet,
		Path:    "/api/v1/jobs/:id",
		Access:  route.APIToken.With(auth.ReadData),
		Scope:   byRecord(a.Lists.Job),
		Handle:  a.getJob,
		OpenAPI: openapi.Usage{ID: "getJob", Summary: "Read a job with its attempts.", Answer: schemaFor[jobDetail]()},
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/jobs/:id/retry",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byRecord(a.Lists.Job),
		Handle:  a.retryJob,
		OpenAPI: changeUsage("retryJob", "Make a failed, cancelled or waiting job due now."),
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/jobs/:id/cancel",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byRecord(a.Lists.Job),
		Handle:  a.cancelJob,
		OpenAPI: changeUsage("cancelJob", "Cancel a pending or processing job, or a failed one."),
	}}
}

const maxJobsAtOnce = 1000

// newJob describes the JSON that job.DecodeFirst reads.
type newJob struct {
	Type         string          `json:"type"`
	Payload      json.RawMessage `json:"payload,omitempty"`
	Label        string          `json:"label,omitempty"`
	UniqueKey    string          `json:"unique_key,omitempty"`
	OrderKey     string          `json:"order_key,omitempty"`
	Priority     int             `json:"priority,omitempty"`
	MaxAttempts  int             `json:"max_attempts,omitempty"`
	ScheduledAt  time.Time       `json:"scheduled_at,omitzero"`
	DelaySeconds int             `json:"delay_seconds,omitempty"`
}

// enqueued has an id for one job, and ids for an array.
type enqueued struct {
	ID  int64   `json:"id,omitzero"`
	IDs []int64 `json:"ids,omitzero"`
}

// enqueue is not audited: it is the application's daily traffic, and each job is its own record.
func (a *API) enqueue(c echo.Context) error {
	requests, single, err := job.DecodeFirst(c.Request().Body, maxJobsAtOnce+1)
	if err != nil {
		return err
	}
	if len(requests) > maxJobsAtOnce {
		return problem.TooLarge(fmt.Sprintf("the jobs are over the limit of %d in one request", maxJobsAtOnce))
	}
	ids, err := a.Runner.Jobs.EnqueueOnly(c.Request().Context(), string(only(c)), requests...)
	if err != nil {
		return err
	}
	if single {
		return c.JSON(http.StatusOK, enqueued{ID: ids[0]})
	}
	return c.JSON(http.StatusOK, enqueued{IDs: append([]int64{}, ids...)})
}

func (a *API) listJobs(c echo.Context) error {
	size, err := pageSize(c)
	if err != nil {
		return err
	}
	filter, err := listing.JobFilter(c)
	if err != nil {
		return err
	}
	filter.UniqueKey = form.Value(c, "unique_key")
	filter.OrderKey = form.Value(c, "order_key")
	return streamList(c, func(add func(job.Job) error) (string, error) {
		next, err := a.Lists.Jobs(c, filter, size, add)
		return next.String(), err
	})
}

// jobDetail ends in History, which getJob streams.
type jobDetail struct {
	job.Job
	History []job.Attempt `json:"history"` // "attempts" is their number
}

func (a *API) getJob(c echo.Context) error {
	j, err := a.Lists.Job(c)
	if err != nil {
		return err
	}
	empty, err := json.Marshal(jobDetail{Job: j, History: []job.Attempt{}})
	if err != nil {
		return err
	}
	const closing = "]}"
	history := newArrayStream[job.Attempt](c, empty[:len(empty)-len(closing)])
	return history.end(closing, a.Runner.Jobs.VisitAttempts(c.Request().Context(), j.ID, history.add))
}

func (a *API) retryJob(c echo.Context) error {
	j, err := a.Lists.Job(c)
	if err != nil {
		return err
	}
	result, err := a.changeJob(c, bulk.RetryJobs, j)
	switch {
	case err != nil:
		return err
	case result.Merged > 0:
		return c.JSON(http.StatusOK, answer{Status: "ok", MergedInto: result.Merges[0].Into})
	case result.Changed == 0 && j.Status != job.Pending:
		return problem.New(http.StatusConflict, "not_retryable",
			fmt.Sprintf("job %d cannot be retried: it is being processed, has completed or was never valid", j.ID))
	}
	return answerOK(c)
}

func (a *API) cancelJob(c echo.Context) error {
	j, err := a.Lists.Job(c)
	if err != nil {
		return err
	}
	result, err := a.changeJob(c, bulk.CancelJobs, j)
	if err != nil {
		return err
	}
	if result.Changed == 0 && !j.Cancelling {
		return problem.New(http.StatusConflict, "not_running", fmt.Sprintf("job %d has already ended", j.ID))
	}
	return answerOK(c)
}

func (a *API) changeJob(c echo.Context, verb bulk.Verb, j job.Job) (bulk.Result, error) {
	req := bulk.OnJobs(verb, job.Filter{IDs: []int64{j.ID}})
	return bulk.Of(a.Runner).Do(c.Request().Context(), route.Caller(c).Name, req)
}

package listing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

// JobFilter reads the filter of a list of jobs.
func JobFilter(c echo.Context) (job.Filter, error) {
	status, err := form.Choice(c, views.FieldStatus, views.JobStatuses...)
	return job.Filter{
		Type:   strings.ToLower(form.Text(c, views.FieldType)),
		Only:   string(route.Caller(c).Only),
		Status: status,
		Cause:  form.Value(c, views.FieldCause),
		Search: form.Text(c, views.FieldSearch),
	}, err
}

// JobPosition reads where a page of jobs starts.
func JobPosition(c echo.Context) (job.Position, error) {
	after, err := job.ParsePosition(form.Value(c, views.FieldAfter))
	if err != nil {
		return after, problem.InvalidParam("%s must be an id, or the next of the page before", views.FieldAfter)
	}
	return after, nil
}

// Jobs passes one page of the jobs under a filter to visit, and returns the position of the next.
func (r *Reader) Jobs(c echo.Context, filter job.Filter, size int, visit func(job.Job) error) (job.Position, error) {
	ctx := c.Request().Context()
	after, err := JobPosition(c)
	if err != nil {
		return job.Position{}, err
	}
	if filter.Search == "" && filter.OrderKey == "" {
		return r.runner.Jobs.Visit(ctx, filter, after, size, visit)
	}
	ids, nextID, err := Searcher[job.Filter](r.runner.Jobs.Search).page(ctx, filter, after.ID, r.SearchDepth, size)
	if err != nil {
		return job.Position{}, err
	}
	return job.Position{ID: nextID}, r.jobsByID(ctx, filter.Only, ids, visit)
}

// jobsAtOnce bounds the payloads and results that are held in order to sort them.
const jobsAtOnce = 8

// JobsByID passes jobs to visit in the order of ids.
func (r *Reader) JobsByID(ctx context.Context, ids []int64, visit func(job.Job) error) error {
	return r.jobsByID(ctx, "", ids, visit)
}

func (r *Reader) jobsByID(ctx context.Context, only string, ids []int64, visit func(job.Job) error) error {
	for some := range slices.Chunk(ids, jobsAtOnce) {
		jobs, err := r.runner.Jobs.List(ctx, job.Filter{IDs: some, Only: only}, 0, len(some))
		if err != nil {
			return err
		}
		sortLike(jobs, some, jobID)
		for _, j := range jobs {
			if err := visit(j); err != nil {
				return err
			}
		}
	}
	return nil
}

// Job returns the job in the path.
func (r *Reader) Job(c echo.Context) (job.Job, error) {
	id, err := form.PathID(c)
	if err != nil {
		return job.Job{}, err
	}
	jobs, err := r.runner.Jobs.List(c.Request().Context(), job.Filter{IDs: []int64{id}, Only: string(route.Caller(c).Only)}, 0, 1)
	if err != nil || len(jobs) == 0 {
		return job.Job{}, cmp.Or(err, job.ErrNotFound)
	}
	return jobs[0], nil
}

func jobID(j job.Job) int64 { return j.ID }

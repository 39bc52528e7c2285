package listing

import (
	"context"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

// JobFilter reads the filter of a list of jobs.
func JobFilter(c echo.Context) (job.Filter, error) {
	status, err := form.Choice(c, views.FieldStatus, views.JobStatuses...)
	return job.Filter{
		Type:   strings.ToLower(form.Text(c, views.FieldType)),
		Status: status,
		Cause:  form.Value(c, views.FieldCause),
		Search: form.Text(c, views.FieldSearch),
	}, err
}

// Jobs returns one page of the jobs under a filter.
func (r *Reader) Jobs(c echo.Context, filter job.Filter, size int) (page Page[job.Job], err error) {
	ctx := c.Request().Context()
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return page, err
	}
	if filter.Search == "" {
		jobs, err := r.runner.Jobs.List(ctx, filter, page.After, size+1)
		page.Items, page.Next = Cut(jobs, size, jobID)
		return page, err
	}
	var ids []int64
	ids, page.Next, err = Searcher[job.Filter](r.runner.Jobs.Search).page(ctx, filter, page.After, r.SearchDepth, size)
	if err != nil {
		return page, err
	}
	page.Items, err = r.JobsByID(ctx, ids)
	return page, err
}

// JobsByID returns jobs in the order of ids.
func (r *Reader) JobsByID(ctx context.Context, ids []int64) ([]job.Job, error) {
	jobs, err := r.runner.Jobs.List(ctx, job.Filter{IDs: ids}, 0, len(ids))
	sortLike(jobs, ids, jobID)
	return jobs, err
}

// Job returns the job in the path.
func (r *Reader) Job(c echo.Context) (job.Job, error) {
	id, err := form.PathID(c)
	if err != nil {
		return job.Job{}, err
	}
	return r.runner.Jobs.Get(c.Request().Context(), id)
}

func jobID(j job.Job) int64 { return j.ID }

package web

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

func jobFilter(c echo.Context) (job.Filter, error) {
	status, err := choiceField(c, views.FieldStatus, views.JobStatuses...)
	return job.Filter{
		Type:   strings.ToLower(textField(c, views.FieldType)),
		Status: status,
		Cause:  field(c, views.FieldCause),
		Search: textField(c, views.FieldSearch),
	}, err
}

// searchJobs fills a page with one page of what its search finds.
func (s *server) searchJobs(c echo.Context, page *views.JobsPage) (err error) {
	filter := page.Filter
	// A search of all the text would tell, guess by guess, what the payloads hold.
	filter.SearchErrorsOnly = !currentUser(c).Role.Includes(auth.Operator)
	var ids []int64
	if ids, page.Stretch, err = search(s, c, s.runner.Jobs.Search, filter); err != nil {
		return err
	}
	page.Total = len(ids)
	ids, page.Next = pageOfIDs(ids, page.After)
	page.Jobs, err = s.jobsOf(c, ids)
	return err
}

func (s *server) jobsOf(c echo.Context, ids []int64) ([]job.Job, error) {
	jobs, err := s.runner.Jobs.List(c.Request().Context(), job.Filter{IDs: ids}, 0, len(ids))
	sortLike(jobs, ids, func(j job.Job) int64 { return j.ID })
	return jobs, err
}

// listJobs returns one page of the jobs under a filter, and the cursor of the next.
func (s *server) listJobs(c echo.Context, filter job.Filter, size int) (jobs []job.Job, next int64, err error) {
	after, err := idField(c, views.FieldAfter)
	if err != nil {
		return nil, 0, err
	}
	if filter.Search != "" {
		ids, next, err := searchOnward(s, c, s.runner.Jobs.Search, filter, after, size)
		if err == nil {
			jobs, err = s.jobsOf(c, ids)
		}
		return jobs, next, err
	}
	jobs, err = s.runner.Jobs.List(c.Request().Context(), filter, after, size+1)
	jobs, next = cutPage(jobs, size, func(j job.Job) int64 { return j.ID })
	return jobs, next, err
}

func (s *server) findJob(c echo.Context) (job.Job, error) {
	id, err := pathID(c)
	if err != nil {
		return job.Job{}, err
	}
	return s.runner.Jobs.Get(c.Request().Context(), id)
}

func (s *server) jobsPage(c echo.Context) (err error) {
	if field(c, views.FieldBulk) != "" {
		return s.bulkPage(c, views.SectionJobs, views.PathJobs)
	}
	ctx := c.Request().Context()
	var page views.JobsPage
	if page.Filter, err = jobFilter(c); err != nil {
		return err
	}
	if page.After, err = idField(c, views.FieldAfter); err != nil {
		return err
	}
	if page.Filter.Search != "" {
		err = s.searchJobs(c, &page)
	} else if page.Jobs, page.Next, err = s.listJobs(c, page.Filter, pageSize); err == nil {
		page.Total, err = s.runner.Jobs.Count(ctx, page.Filter)
	}
	if err != nil {
		return err
	}
	for i := range page.Jobs {
		s.scrubPayload(&page.Jobs[i])
	}
	page.Bulks = s.bulks.running(views.PathJobs)
	if page.Types, err = s.runner.Jobs.Stats(ctx); err != nil {
		return err
	}
	if page.Causes, err = s.runner.Jobs.Causes(ctx); err != nil {
		return err
	}
	return show(s, c, views.SectionJobs, views.Jobs, page)
}

// scrubPayload is for pages: a schedule's payload comes from belfry.yaml and may hold a secret.
func (s *server) scrubPayload(j *job.Job) {
	j.Payload = json.RawMessage(s.node.Secrets.Scrub(string(j.Payload)))
}

func (s *server) jobPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	var page views.JobPage
	if page.Job, err = s.findJob(c); err != nil {
		return err
	}
	s.scrubPayload(&page.Job)
	if page.Attempts, err = s.runner.Jobs.Attempts(ctx, page.Job.ID); err != nil {
		return err
	}
	types, err := s.runner.Jobs.Stats(ctx)
	if err != nil {
		return err
	}
	page.Type = statsOf(types, page.Job.Type)
	if t, ok := s.runner.Jobs.Type(page.Job.Type); ok {
		page.Description = t.Description
	}
	return show(s, c, views.SectionJobs, views.Job, page)
}

// statsOf is zero for a type that is not listed.
func statsOf(types []job.Stats, name string) job.Stats {
	if i := slices.IndexFunc(types, func(t job.Stats) bool { return t.Type == name }); i >= 0 {
		return types[i]
	}
	return job.Stats{}
}

// pauseType pauses or resumes the type in the path, for a user or the API.
func (s *server) pauseType(c echo.Context, paused bool) error {
	name := c.Param("name")
	err := s.runner.Jobs.SetPaused(c.Request().Context(), name, paused)
	if errors.Is(err, job.ErrUnknownType) {
		return notFound(err.Error())
	}
	if err != nil {
		return err
	}
	action := "job_type.resume"
	if paused {
		action = "job_type.pause"
	}
	s.record(c, action, name, "")
	return nil
}

func (s *server) pauseJobType(c echo.Context) error {
	if err := s.pauseType(c, true); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathJobs), goodNews("%s is paused. Jobs being processed will finish, and the others wait until it is resumed.", c.Param("name")))
}

func (s *server) resumeJobType(c echo.Context) error {
	if err := s.pauseType(c, false); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathJobs), goodNews("%s is no longer paused.", c.Param("name")))
}

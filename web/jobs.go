package web

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/jsontext"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/withhold"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/timing"
	"github.com/belfry-cron/belfry/views"
)

// searchJobs fills a page with one page of what its search finds.
func (s *server) searchJobs(c echo.Context, page *views.JobsPage) (err error) {
	filter := withhold.JobSearch(route.Caller(c), page.Filter)
	var ids []int64
	if ids, page.Stretch, err = search(s, c, s.runner.Jobs.Search, filter); err != nil {
		return err
	}
	page.Total = len(ids)
	ids, page.Next.ID = pageOfIDs(ids, page.After)
	return s.lists.JobsByID(c.Request().Context(), ids, s.listInto(&page.Jobs))
}

// listJobs fills a page that has no search.
func (s *server) listJobs(c echo.Context, page *views.JobsPage) (err error) {
	if page.Next, err = s.lists.Jobs(c, page.Filter, pageSize, s.listInto(&page.Jobs)); err != nil {
		return err
	}
	page.Total, err = s.runner.Jobs.Count(c.Request().Context(), page.Filter)
	return err
}

func (s *server) jobsPage(c echo.Context) (err error) {
	if form.Value(c, views.FieldBulk) != "" {
		return s.bulkPage(c, views.SectionJobs, views.PathJobs)
	}
	if form.Value(c, views.FieldDigest) != "" {
		return s.notifiedJobsPage(c)
	}
	ctx := c.Request().Context()
	var page views.JobsPage
	if page.Filter, err = listing.JobFilter(c); err != nil {
		return err
	}
	if causeType := form.Value(c, views.FieldCauseType); causeType != "" && causeType != page.Filter.Type {
		page.Filter.Cause = ""
		return s.redirect(c, views.JobsPath(page.Filter, 0))
	}
	after, err := listing.JobPosition(c)
	if err != nil {
		return err
	}
	page.After = after.ID
	if page.Filter.Search != "" {
		err = s.searchJobs(c, &page)
	} else {
		err = s.listJobs(c, &page)
	}
	if err != nil {
		return err
	}
	if page.Bulks, err = s.runningActions(ctx, views.PathJobs); err != nil {
		return err
	}
	if page.Types, err = s.runner.Jobs.Stats(ctx); err != nil {
		return err
	}
	if page.Counts, err = s.runner.Jobs.CountByStatus(ctx, page.Filter.Type); err != nil {
		return err
	}
	causes := job.Filter{Type: page.Filter.Type, Cause: page.Filter.Cause}
	if page.Causes, err = s.runner.Jobs.LargestCauses(ctx, causes, views.MaxJobCauses+1); err != nil {
		return err
	}
	if page.Services, err = s.runner.Services.Statuses(ctx); err != nil {
		return err
	}
	if page.DownPools, err = s.downPools(ctx, page.Types); err != nil {
		return err
	}
	if page.Periods, err = s.jobPeriods(ctx, page); err != nil {
		return err
	}
	return show(s, c, views.SectionJobs, views.Jobs, page)
}

// jobPeriods is for the first page of one type's jobs, or of its completed ones.
func (s *server) jobPeriods(ctx context.Context, page views.JobsPage) ([]timing.Period, error) {
	f := page.Filter
	listsCompleted := (f.Status == "" || f.Status == job.Completed) && f.Cause == "" && f.Search == ""
	if f.Type == "" || !listsCompleted || page.After != 0 || page.Counts[job.Completed] == 0 {
		return nil, nil
	}
	return s.runner.Jobs.Durations(ctx, f.Type)
}

// prepareToShow makes a job's JSON readable, and masks it: a schedule's payload comes from belfry.yaml and may hold a secret.
func (s *server) prepareToShow(j *job.Job) {
	j.Payload = json.RawMessage(s.node.Secrets.Scrub(jsontext.Readable(string(j.Payload))))
	j.Label = s.node.Secrets.Scrub(j.Label)
	j.Result = json.RawMessage(s.node.Secrets.Scrub(jsontext.Readable(string(j.Result))))
}

func (s *server) jobPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	var page views.JobPage
	if page.Job, err = s.lists.Job(c); err != nil {
		return err
	}
	s.prepareToShow(&page.Job)
	if page.Attempts, err = s.attemptsToShow(ctx, page.Job.ID); err != nil {
		return err
	}
	types, err := s.runner.Jobs.Stats(ctx)
	if err != nil {
		return err
	}
	page.Type = statsOf(types, page.Job.Type)
	downPools, err := s.downPools(ctx, types)
	if err != nil {
		return err
	}
	page.DownPool = downPools[page.Job.Type]
	if page.Order, err = s.orderToShow(ctx, page.Job); err != nil {
		return err
	}
	if t, ok := s.runner.Jobs.Type(page.Job.Type); ok {
		page.Description = t.Description
		if page.Service, err = s.serviceStatus(ctx, t.Service); err != nil {
			return err
		}
	}
	return show(s, c, views.SectionJobs, views.Job, page)
}

// orderToShow reads one job more than a page lists, to tell whether there are more.
func (s *server) orderToShow(ctx context.Context, j job.Job) ([]job.Job, error) {
	if j.OrderKey == "" {
		return nil, nil
	}
	jobs, err := s.runner.Jobs.InOrder(ctx, j.OrderKey, views.MaxJobsInOrder+1)
	for i := range jobs {
		jobs[i].Label = s.node.Secrets.Scrub(jobs[i].Label)
	}
	return jobs, err
}

// statsOf is zero for a type that is not listed.
func statsOf(types []job.Stats, name string) job.Stats {
	if i := slices.IndexFunc(types, func(t job.Stats) bool { return t.Type == name }); i >= 0 {
		return types[i]
	}
	return job.Stats{}
}

func (s *server) pauseJobType(c echo.Context) error {
	if err := s.changes.SetTypePaused(c.Request().Context(), route.Caller(c), c.Param("name"), true); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathJobs),
		goodNews("%s is paused. Jobs being processed will finish, and the others wait until it is resumed.", c.Param("name")))
}

func (s *server) resumeJobType(c echo.Context) error {
	if err := s.changes.SetTypePaused(c.Request().Context(), route.Caller(c), c.Param("name"), false); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathJobs), goodNews("%s is no longer paused.", c.Param("name")))
}

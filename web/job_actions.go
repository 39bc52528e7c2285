package web

import (
	"context"
	"fmt"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

// maxMergesNamed keeps a report within its cookie.
const maxMergesNamed = 10

// jobSelection is the jobs that a form names. The empty filter matches
// everything, so it is returned only when the form asks for all.
func (s *server) jobSelection(c echo.Context) (job.Filter, error) {
	all, err := form.Bool(c, views.FieldAll, false)
	if err != nil {
		return job.Filter{}, err
	}
	if !all {
		ids, err := tickedIDs(c, "job")
		return job.Filter{IDs: ids}, err
	}
	filter, err := listing.JobFilter(c)
	if err == nil && filter.Search != "" {
		filter.IDs, err = searchToAct(s, c, s.runner.Jobs.Search, filter)
	}
	return filter, err
}

// changeJobs applies a change to a selection, for a user or the API.
func (s *server) changeJobs(c echo.Context, action string, filter job.Filter, change func(context.Context, job.Filter) (job.Report, error)) (job.Report, error) {
	// A large change goes in batches, which a closed tab must not cut short.
	report, err := change(context.WithoutCancel(c.Request().Context()), filter)
	note := bulkNote(c, err)
	if report.Done == 0 && len(report.Merged) == 0 && note == "" {
		return report, err
	}
	target := fmt.Sprintf("type=%q status=%q cause=%q search=%q", filter.Type, filter.Status, filter.Cause, filter.Search)
	if len(filter.IDs) > 0 && filter.Search == "" {
		target = fmt.Sprint("jobs ", filter.IDs)
	}
	detail := strings.TrimSpace(count(report.Done, "job") + ". " + describeMerges(report.Merged))
	s.record(c, action, target, strings.TrimSuffix(detail, ".")+note)
	return report, err
}

func (s *server) retryJobs(c echo.Context) error {
	filter, err := s.jobSelection(c)
	if err != nil {
		return err
	}
	// A wider filter than failed jobs would undo cancellations and delays unseen.
	if (filter.IDs == nil || filter.Search != "") && filter.Status != job.Failed {
		if asked, err := s.askFirst(c, views.PathRetryJobs, filter, views.RetryStatuses); asked || err != nil {
			return err
		}
	}
	return s.changeJobsInBulk(c, "job.retry", "Retrying", filter, s.runner.Jobs.Retry,
		"Queued %s to start now.", "already due, being processed, completed or never valid")
}

func (s *server) cancelJobs(c echo.Context) error {
	filter, err := s.jobSelection(c)
	if err != nil {
		return err
	}
	if asked, err := s.askFirst(c, views.PathCancelJobs, filter, views.CancelStatuses); asked || err != nil {
		return err
	}
	done := "Cancelled %s. Any that had started are being stopped."
	if filter.Status == job.Failed {
		done = "Cancelled %s. The Cancelled tab keeps each with its error."
	}
	return s.changeJobsInBulk(c, "job.cancel", "Cancelling", filter, s.runner.Jobs.Cancel, done, "already completed or cancelled")
}

// changeJobsInBulk takes done and unchanged for jobsFlash.
func (s *server) changeJobsInBulk(c echo.Context, action, doing string, filter job.Filter, change func(context.Context, job.Filter) (job.Report, error), done, unchanged string) error {
	total, err := s.runner.Jobs.Count(c.Request().Context(), filter)
	if err != nil {
		return err
	}
	b := s.beginBulk(c, views.PathJobs, doing, "job", total)
	if filter.Status == "" {
		// The total includes jobs that the action leaves alone.
		b.state.Title = doing + " jobs"
	}
	filter.Progress = b.advance
	report, err := s.changeJobs(c, action, filter, change)
	return b.end(back(c, views.PathJobs), jobsFlash(report, done, unchanged), err)
}

// askFirst answers with a question if an action that is not yet confirmed would
// change more than one job. statuses are those that it applies to.
func (s *server) askFirst(c echo.Context, path string, filter job.Filter, statuses []job.Status) (asked bool, err error) {
	if form.Value(c, views.FieldConfirm) == "1" {
		return false, nil
	}
	page := views.ConfirmJobsPage{Action: path, Filter: filter, Back: back(c, views.PathJobs)}
	var counted []int64
	for _, status := range statuses {
		if page.Filter.Status != "" && page.Filter.Status != status {
			continue
		}
		filter.Status = status
		n, ids, err := s.countJobs(c.Request().Context(), filter)
		if err != nil {
			return false, err
		}
		page.Count, counted = page.Count+n, append(counted, ids...)
	}
	if filter.Search != "" {
		page.Filter.IDs = counted
	}
	if page.Count <= 1 {
		return false, nil
	}
	return true, show(s, c, views.SectionJobs, views.ConfirmJobs, page)
}

// countJobs also names the jobs of a search, so that a confirmation holds those and no others.
func (s *server) countJobs(ctx context.Context, filter job.Filter) (n int, ids []int64, err error) {
	if filter.Search == "" {
		n, err = s.runner.Jobs.Count(ctx, filter)
		return n, nil, err
	}
	jobs, err := s.runner.Jobs.List(ctx, filter, 0, len(filter.IDs))
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return len(ids), ids, err
}

// jobsFlash words a report. done has a %s for the count, and unchanged says why the rest were left.
func jobsFlash(report job.Report, done, unchanged string) views.Flash {
	flash := views.Flash{Tone: views.Good}
	var sentences []string
	if report.Done > 0 {
		sentences = append(sentences, fmt.Sprintf(done, count(report.Done, "job")))
	}
	if len(report.Merged) > 0 {
		sentences = append(sentences, describeMerges(report.Merged))
		twin := report.Merged[0].Into
		flash.Link, flash.LinkText = views.JobPath(twin), fmt.Sprintf("See job #%d", twin)
	}
	if len(sentences) == 0 {
		flash.Tone, sentences = views.Warning, []string{"Nothing was changed."}
	}
	if report.Unchanged > 0 {
		sentences = append(sentences, fmt.Sprintf("Left %s alone: %s.", count(report.Unchanged, "job"), unchanged))
	}
	flash.Text = strings.Join(sentences, " ")
	return flash
}

func describeMerges(merges []job.Merge) string {
	var sentences []string
	for _, m := range merges[:min(len(merges), maxMergesNamed)] {
		sentences = append(sentences, fmt.Sprintf("Job #%d was merged into its pending twin #%d.", m.ID, m.Into))
	}
	if rest := len(merges) - maxMergesNamed; rest > 0 {
		sentences = append(sentences, "The Cancelled tab names the twin for "+count(rest, "more job")+".")
	}
	return strings.Join(sentences, " ")
}

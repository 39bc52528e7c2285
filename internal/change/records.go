package change

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// RetryJobs changes the jobs that a filter names by id.
func (m *Maker) RetryJobs(ctx context.Context, by auth.Principal, filter job.Filter) (job.Report, error) {
	report, err := m.runner.Jobs.Retry(context.WithoutCancel(ctx), filter)
	m.noteJobs(ctx, by, "job.retry", filter, report)
	return report, err
}

// CancelJobs changes the jobs that a filter names by id.
func (m *Maker) CancelJobs(ctx context.Context, by auth.Principal, filter job.Filter) (job.Report, error) {
	report, err := m.runner.Jobs.Cancel(context.WithoutCancel(ctx), filter)
	m.noteJobs(ctx, by, "job.cancel", filter, report)
	return report, err
}

func (m *Maker) noteJobs(ctx context.Context, by auth.Principal, action string, filter job.Filter, report job.Report) {
	records := &audit.Records{Count: report.Done, Merged: len(report.Merged)}
	if records.Count+records.Merged == 0 {
		return
	}
	for _, merge := range report.Merged {
		records.Merges = append(records.Merges, audit.Merge{ID: merge.ID, Into: merge.Into})
	}
	target := fmt.Sprint("jobs ", filter.IDs)
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: target, Details: audit.Details{Records: records}})
}

// RetryParked makes an item due and runs its task.
func (m *Maker) RetryParked(ctx context.Context, by auth.Principal, item failure.Item) ([]*task.Ticket, error) {
	n, tickets, err := m.runner.Tasks.Retry(context.WithoutCancel(ctx), failure.Filter{IDs: []int64{item.ID}}, by.Name)
	m.noteItem(ctx, by, "parked.retry", item, n)
	return tickets, err
}

// DismissParked changes one item.
func (m *Maker) DismissParked(ctx context.Context, by auth.Principal, item failure.Item) error {
	n, err := m.runner.Failures.Dismiss(context.WithoutCancel(ctx), failure.Filter{IDs: []int64{item.ID}})
	m.noteItem(ctx, by, "parked.dismiss", item, n)
	return err
}

// ClearParked changes one item.
func (m *Maker) ClearParked(ctx context.Context, by auth.Principal, item failure.Item) error {
	n, err := m.runner.Failures.Clear(context.WithoutCancel(ctx), failure.Filter{IDs: []int64{item.ID}})
	m.noteItem(ctx, by, "parked.clear", item, n)
	return err
}

func (m *Maker) noteItem(ctx context.Context, by auth.Principal, action string, item failure.Item, changed int) {
	if changed == 0 {
		return
	}
	target := fmt.Sprintf("%s item %q", item.Queue, item.ItemID)
	details := audit.Details{Records: &audit.Records{Items: true, Count: changed}}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: target, Details: details})
}

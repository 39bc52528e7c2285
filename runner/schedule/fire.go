package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	// tickGap is how late a due time may be seen and not count as downtime: a tick every five minutes, and a slow start.
	tickGap = 6 * time.Minute
	// blockedNoteInterval is how often a schedule that cannot fire notes that it is being tried.
	blockedNoteInterval = 30 * time.Second
)

// moment is when a schedule is looked at.
type moment struct {
	now time.Time
	// upSince is when downtime ended. A due time after it is only late.
	upSince time.Time
	// afterStop says that due times may have waited for a hold or for a service.
	afterStop bool
}

// fire deals with an entry that is due. It returns the ticket of a run that has started, if one has.
func (s *Scheduler) fire(ctx context.Context, e entry, m moment) (ticket *task.Ticket, err error) {
	if isDue(e.NextAt, m.now) {
		ticket, err = s.fireNext(ctx, e, m)
	} else {
		ticket, err = s.fireRetry(ctx, e)
	}
	if err == nil || errors.Is(err, errChanged) {
		return ticket, nil
	}
	if noted := e.row.BlockedAt; noted == nil || m.now.Sub(*noted) >= blockedNoteInterval {
		noteErr := s.node.DB.NoteScheduleBlocked(ctx, db.NoteScheduleBlockedParams{
			BlockedAt: &m.now, Kind: e.row.Kind, Name: e.row.Name, Version: e.row.Version,
		})
		if errors.Is(err, node.ErrStaysDue) {
			err = cmp.Or(noteErr, err)
		}
	}
	return nil, fmt.Errorf("fire the schedule of %s: %w", e.Name, err)
}

// fireNext fires the latest of the due times, and passes over those before it.
func (s *Scheduler) fireNext(ctx context.Context, e entry, m moment) (ticket *task.Ticket, err error) {
	m, err = s.withOutage(ctx, e, m.withHold(e.hold))
	if err != nil {
		return nil, err
	}
	due, count := e.Spec.through(*e.NextAt, m.now, e.Location)
	if s.follows(e) {
		return nil, s.passDueTime(ctx, e, due)
	}
	row := e.row
	row.NextAt = e.next(due)
	row.Missed = int64(count - 1)

	if m.afterStop && !e.NextAt.Before(m.upSince) {
		row.Missed = 0
	}

	var warning string
	dropped := e.CatchUp == None && due.Before(m.upSince) && !e.hasWaited(m)
	if dropped {
		row.Missed++
	}
	if row.Missed > 0 && e.NextAt.Before(m.upSince) {
		warning = fmt.Sprintf("the schedule missed %s, starting at %s",
			english.Plural(int(row.Missed), "due time", ""), e.NextAt.In(e.Location).Format("2006-01-02 15:04 MST"))
	}

	switch {
	case dropped:
		err = save(ctx, s.node.DB.Queries, row)
	case e.Kind == Job:
		_, err = s.enqueue(ctx, e.Schedule, row)
	default:
		first := due
		if t, _ := s.tasks.Get(e.Name); m.afterStop && t.IsDated() {
			first = e.firstSince(m.upSince, due)
		}
		if e.CatchUp == Dates {
			first = *e.NextAt
		}
		days := slices.Collect(e.dueDays(first, due))
		ticket, err = s.start(ctx, e, task.Request{}, node.Due{
			At: *e.NextAt, WasRefused: e.hasWaited(m) && !m.afterStop, Days: days, Warning: warning, Step: e.advanceTo(row, 0),
		})
	}
	if err == nil && warning != "" {
		s.node.Log.Warn(warning, string(e.Kind), e.Name, "catch_up", e.CatchUp)
	}
	return ticket, err
}

func (s *Scheduler) fireRetry(ctx context.Context, e entry) (*task.Ticket, error) {
	retries := e.row.Retries + 1
	req := task.Request{Date: e.retryDate, Who: fmt.Sprintf("retry %d of %d", retries, len(e.Retries))}
	return s.start(ctx, e, req, node.Due{
		At: *e.RetryAt, RetryOf: e.row.WatchedRunID, Retries: int(retries), Step: e.advanceTo(e.row, retries),
	})
}

// advanceTo saves row with the run that fired it, which is the schedule's first try or one of its retries.
func (e entry) advanceTo(row db.BelfrySchedule, retries int64) node.Step {
	return func(ctx context.Context, tx *db.Tx, runID int64) error {
		run, err := tx.GetRun(ctx, runID)
		if err != nil {
			return err
		}
		row := row
		row.LastAt = &tx.Now
		row.LastID = runID
		// A skipped due time does not cancel the earlier run's retries.
		if len(e.Retries) > 0 && (retries > 0 || run.Status == string(task.Running)) {
			row.WatchedRunID = runID
			row.Retries = retries
		}
		return save(ctx, tx.Queries, row)
	}
}

func (s *Scheduler) start(ctx context.Context, e entry, req task.Request, due node.Due) (*task.Ticket, error) {
	req.Task = e.Name
	req.Trigger = task.Schedule
	due.Follow = func(ctx context.Context, tx *db.Tx, runID int64) error {
		return tx.WatchScheduledRun(ctx, db.WatchScheduledRunParams{Kind: e.row.Kind, Name: e.row.Name, WatchedRunID: runID})
	}
	due.Restore = e.restore
	ticket, err := s.tasks.StartDue(ctx, req, due)
	if err != nil {
		return nil, err
	}
	if run, err := ticket.Started(ctx); err != nil || run.Status != task.Running {
		return nil, err
	}
	return ticket, nil
}

// enqueue adds a schedule's job and saves row with it. The id is 0 while the previous job is unfinished.
func (s *Scheduler) enqueue(ctx context.Context, schedule Schedule, row db.BelfrySchedule) (int64, error) {
	req := job.Request{Type: schedule.Name, Payload: schedule.Payload, MaxAttempts: schedule.MaxAttempts}
	return s.jobs.EnqueueAfter(ctx, row.LastID, req, func(ctx context.Context, tx *db.Tx, id int64) error {
		row := row
		if id != 0 {
			row.LastAt = &tx.Now
			row.LastID = id
		}
		return save(ctx, tx.Queries, row)
	})
}

// EnqueueNow adds the job of a job type's schedule, enabled or not, and leaves
// its next time alone. While the previous job is pending or processing it
// returns that one instead.
func (s *Scheduler) EnqueueNow(ctx context.Context, jobType string) (jobID int64, err error) {
	jobID, _, err = s.TryEnqueueNow(ctx, jobType)
	return jobID, err
}

// TryEnqueueNow is EnqueueNow that also reports whether the job is a new one.
func (s *Scheduler) TryEnqueueNow(ctx context.Context, jobType string) (jobID int64, added bool, err error) {
	schedule, err := s.findFired(ctx, Job, jobType)
	if err != nil {
		return 0, false, err
	}
	err = s.withRow(ctx, schedule, func(row db.BelfrySchedule) error {
		id, err := s.enqueue(ctx, schedule, row)
		added = id != 0
		jobID = cmp.Or(id, row.LastID)
		return err
	})
	if err != nil {
		return 0, false, fmt.Errorf("enqueue the job of the schedule of %s: %w", schedule.Name, err)
	}
	return jobID, added, nil
}

func isDue(t *time.Time, now time.Time) bool { return t != nil && !t.After(now) }

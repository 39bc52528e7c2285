package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/node"
)

// errChanged says that a row is no longer as it was read.
var errChanged = node.ErrNotDue

// entry is a schedule as it stood when its row was read.
type entry struct {
	State
	row  db.BelfrySchedule
	task db.BelfryTask
	hold holdstate.State
	// retryDate is the business date of the run that RetryAt is for.
	retryDate string
}

// List returns the state of this process's schedules and those of all nodes' tasks, by name.
func (s *Scheduler) List(ctx context.Context) ([]State, error) {
	entries, err := s.entries(ctx)
	states := make([]State, len(entries))
	for i, e := range entries {
		states[i] = e.State
		states[i].Blocker, err = s.blocker(ctx, e)
		if err != nil {
			return nil, err
		}
		if !e.Expect && !s.follows(e) {
			continue
		}
		// The schedule fires nothing for an expected task or one of a chain, so its last time is that of its last run.
		last, err := s.node.DB.ListRunsByTask(ctx, db.ListRunsByTaskParams{Task: e.Name, ID: math.MaxInt64, Limit: 1})
		if err != nil {
			return nil, fmt.Errorf("read the last run of %s: %w", e.Name, err)
		}
		if len(last) > 0 {
			states[i].LastAt = &last[0].StartedAt
			states[i].LastRunID = last[0].ID
		}
	}
	return states, err
}

func (s *Scheduler) entries(ctx context.Context) ([]entry, error) {
	rows, err := s.node.DB.ListSchedules(ctx)
	if err != nil {
		return nil, fmt.Errorf("list schedules: %w", err)
	}
	var failed []db.ListRunsToRetryRow
	if slices.ContainsFunc(rows, func(row db.BelfrySchedule) bool { return row.WatchedRunID != 0 }) {
		if failed, err = s.node.DB.ListRunsToRetry(ctx); err != nil {
			return nil, fmt.Errorf("list the scheduled runs that failed: %w", err)
		}
	}
	tasks, err := s.node.DB.ListTasks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tasks: %w", err)
	}
	schedules, err := s.schedulesOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	hold, err := s.node.Hold.Read(ctx, s.node.DB.Queries)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, row := range rows {
		schedule, ok := schedules[keyOf(row)]
		if !ok {
			continue
		}
		e := entryOf(schedule, row, failed)
		e.hold = hold
		if i := slices.IndexFunc(tasks, func(t db.BelfryTask) bool { return t.Name == e.Name }); i >= 0 && e.Kind == Task {
			e = e.watched(tasks[i], s.node.DB.Now())
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// entryOf derives a retry from the failed run itself, so a crash after the failure cannot lose it.
func entryOf(schedule Schedule, row db.BelfrySchedule, failed []db.ListRunsToRetryRow) entry {
	e := entry{row: row, State: State{
		Schedule: schedule.withTiming(row.Timing), Enabled: row.Enabled,
		LastAt: row.LastAt, NextAt: row.NextAt, Missed: int(row.Missed),
	}}
	if e.Kind == Job {
		e.LastJobID = row.LastID
	} else {
		e.LastRunID = row.LastID
	}
	for _, run := range failed {
		if run.ID == row.WatchedRunID && int(row.Retries) < len(e.Retries) {
			e.RetryAt = cmp.Or(run.RetryAt, new(run.EndedAt.Add(e.Retries[row.Retries])))
			e.retryDate = run.BusinessDate
		}
	}
	return e
}

// SetEnabled turns a schedule on or off for every node. What falls due while
// it is off, a retry included, is not caught up. A dated task lists those days as left.
func (s *Scheduler) SetEnabled(ctx context.Context, kind Kind, name string, enabled bool) error {
	schedule, err := s.findFired(ctx, kind, name)
	if err != nil {
		return err
	}
	now := s.node.DB.Now()
	err = s.withRow(ctx, schedule, func(row db.BelfrySchedule) error { return s.listPassedOver(ctx, schedule, row, now) })
	if err != nil {
		return fmt.Errorf("list the days that %s passed over: %w", schedule.Name, err)
	}
	err = s.change(ctx, schedule, func(row *db.BelfrySchedule) {
		if row.Enabled == enabled {
			return
		}
		row.Enabled = enabled
		row.Since = schedule.withTiming(row.Timing).disabledSince(*row, now)
		row.NextAt = nil
		row.FormerNextAt = nil
		row.WatchedRunID = 0
		if enabled {
			row.Since = now
			row.NextAt = schedule.withTiming(row.Timing).next(row.Since)
		}
	})
	if err != nil {
		return fmt.Errorf("enable or disable the schedule of %s: %w", schedule.Name, err)
	}
	s.wakeUp()
	return nil
}

// change edits a schedule's row, again if another node wrote it meanwhile.
func (s *Scheduler) change(ctx context.Context, schedule Schedule, edit func(*db.BelfrySchedule)) error {
	return s.withRow(ctx, schedule, func(row db.BelfrySchedule) error {
		edited := row
		edit(&edited)
		if edited == row {
			return nil
		}
		return save(ctx, s.node.DB.Queries, edited)
	})
}

// withRow calls try with a schedule's row for as long as it answers errChanged.
func (s *Scheduler) withRow(ctx context.Context, schedule Schedule, try func(db.BelfrySchedule) error) error {
	for {
		row, err := s.node.DB.GetSchedule(ctx, db.GetScheduleParams{Kind: string(schedule.key().kind), Name: schedule.Name})
		if err != nil {
			return err
		}
		if err := try(row); !errors.Is(err, errChanged) {
			return err
		}
	}
}

// save writes a row unless it has changed since it was read. That is what makes a due time fire once.
func save(ctx context.Context, q *db.Queries, row db.BelfrySchedule) error {
	saved, err := q.SaveSchedule(ctx, db.SaveScheduleParams{
		Kind: row.Kind, Name: row.Name, Version: row.Version, Enabled: row.Enabled,
		Timing: row.Timing, Since: row.Since, NextAt: row.NextAt,
		FormerTiming: row.FormerTiming, FormerNextAt: row.FormerNextAt, LastAt: row.LastAt, LastID: row.LastID,
		Missed: row.Missed, WatchedRunID: row.WatchedRunID, Retries: row.Retries,
	})
	if err == nil && saved == 0 {
		return errChanged
	}
	return err
}

func keyOf(row db.BelfrySchedule) key { return key{Kind(row.Kind), row.Name} }

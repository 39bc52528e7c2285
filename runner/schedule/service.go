package schedule

import (
	"context"
	"errors"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/runner/task"
)

// restore makes the entry due as it was before it fired, unless it has been disabled or given another timing.
func (e entry) restore(ctx context.Context, tx *db.Tx, _ int64) error {
	return tx.RestoreDueTime(ctx, db.RestoreDueTimeParams{
		Kind: e.row.Kind, Name: e.row.Name, Timing: e.row.Timing,
		NextAt: e.row.NextAt, WatchedRunID: e.row.WatchedRunID, Retries: e.row.Retries, BlockedAt: &tx.Now,
	})
}

// waitsForService reports whether the task's service explains why a scheduled run is late.
func (s *Scheduler) waitsForService(ctx context.Context, e entry) (bool, error) {
	t, err := s.tasks.Find(ctx, e.Name)
	if errors.Is(err, task.ErrUnknown) {
		return false, nil
	}
	if err != nil || t.Service == "" || e.Expect {
		return false, err
	}
	service, err := admission.Read(ctx, s.node.DB.Queries, t.Service, s.node.DB.Now())
	return err == nil && service.WasClosedWithin(e.Grace), err
}

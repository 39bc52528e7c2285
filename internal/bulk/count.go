package bulk

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

// batchesPerCommit bounds the memory and the transactions of a count.
const batchesPerCommit = 100

// Count stores a request with the ids of the records that it matches now. Nothing changes until Start.
func (a *Actions) Count(ctx context.Context, who string, req Request) (Action, error) {
	action, err := a.count(ctx, who, req)
	if err != nil {
		return action, fmt.Errorf("count the records for %s: %w", req.Verb, err)
	}
	return action, nil
}

func (a *Actions) count(ctx context.Context, who string, req Request) (action Action, err error) {
	if req.Filter.CauseText, err = a.causeText(ctx, req); err != nil {
		return action, err
	}
	encoded, err := json.Marshal(req)
	if err != nil {
		return action, err
	}
	id, err := a.node.DB.InsertBulkAction(ctx, db.InsertBulkActionParams{Who: who, Request: encoded, UpdatedAt: a.node.DB.Now()})
	if err != nil {
		return action, err
	}
	s := &snapshot{db: a.node.DB, actionID: id}
	if req.Verb.OnItems() {
		err = a.countItems(ctx, req, s)
	} else {
		err = a.countJobs(ctx, req, s)
	}
	if err != nil {
		return action, err
	}
	action = Action{ID: id, State: Counted, Who: who, Request: req, Progress: Progress{Total: s.total}}
	if !req.All {
		action.Unfit = max(len(req.jobs.IDs)+len(req.items.IDs)-s.total, 0)
	}
	if action.Spared, err = a.countSpared(ctx, req); err != nil {
		return action, err
	}
	return action, s.finish(ctx, action.Progress)
}

func (a *Actions) countSpared(ctx context.Context, req Request) (int, error) {
	switch {
	case !req.spares():
		return 0, nil
	case req.Verb.OnItems():
		dismissed := req.items
		dismissed.State = failure.Dismissed
		dismissed.ExceptDismissed = false
		return a.failures.Count(ctx, dismissed)
	}
	cancelled := req.jobs
	cancelled.Status = job.Cancelled
	return a.jobs.Count(ctx, cancelled)
}

func (a *Actions) causeText(ctx context.Context, req Request) (string, error) {
	switch {
	case req.Filter.Cause == "":
		return "", nil
	case req.Verb.OnItems():
		return a.itemCauseText(ctx, req)
	}
	return a.jobCauseText(ctx, req)
}

// snapshot writes the ids that a count finds.
type snapshot struct {
	db        *db.DB
	actionID  int64
	total     int
	batches   int64
	unwritten []db.InsertBulkBatchParams
}

// add takes ids that may be changed only while they have a status, or in any if that is "".
func (s *snapshot) add(ctx context.Context, status string, ids []int64) error {
	for some := range slices.Chunk(ids, BatchSize) {
		encoded, err := json.Marshal(some)
		if err != nil {
			return err
		}
		s.total += len(some)
		s.batches++
		row := db.InsertBulkBatchParams{ActionID: s.actionID, Number: s.batches, Status: status, Ids: encoded}
		s.unwritten = append(s.unwritten, row)
	}
	if len(s.unwritten) < batchesPerCommit {
		return nil
	}
	err := s.db.Tx(ctx, func(tx *db.Tx) error { return s.write(ctx, tx) })
	s.unwritten = nil
	return err
}

func (s *snapshot) finish(ctx context.Context, progress Progress) error {
	encoded, err := json.Marshal(progress)
	if err != nil {
		return err
	}
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		if err := s.write(ctx, tx); err != nil {
			return err
		}
		return tx.MarkBulkActionCounted(ctx, db.MarkBulkActionCountedParams{ID: s.actionID, Progress: encoded})
	})
}

func (s *snapshot) write(ctx context.Context, tx *db.Tx) error {
	for _, row := range s.unwritten {
		if err := tx.InsertBulkBatch(ctx, row); err != nil {
			return err
		}
	}
	return nil
}

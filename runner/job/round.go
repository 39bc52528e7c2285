package job

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// recordAndClaim records every finished attempt and claims up to free new jobs,
// in one transaction. It goes by the stored claims, so it is safe to repeat when
// the answer to its commit was lost. It also notes when a job will next be due.
func (w *workers) recordAndClaim(
	ctx context.Context, membership node.Membership, types map[string]*Type, free int,
) ([]*attempt, error) {
	wanted, err := w.dueTypes(ctx, types, free)
	if err != nil {
		return nil, err
	}
	typeIDs := maps.Clone(w.dirtyTypes)
	for id := range wanted {
		typeIDs[id] = true
	}
	if len(typeIDs) == 0 {
		return nil, nil
	}
	var claimed []*attempt
	var recorded lockedTypes
	err = w.queue.writeAvailable(ctx, typeIDs, func(tx *db.Tx, locked lockedTypes) error {
		recorded = locked
		claimed = nil
		claims := map[int64]*claim{}
		for id, t := range locked {
			c, err := w.recordFinished(ctx, t)
			if err != nil {
				return err
			}
			c.row.NodeID = membership.ID
			claims[id] = c
		}
		// What an evicted node claimed would be taken from it at once.
		alive, err := tx.CountNode(ctx, membership.ID)
		if err != nil {
			return err
		}
		if alive > 0 {
			claimed, err = w.claimDue(ctx, locked, wanted, claims, free)
			if err != nil {
				return err
			}
		}
		for id, t := range locked {
			if err := t.saveClaim(ctx, claims[id]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		// The commit may have gone through.
		maps.Copy(w.dirtyTypes, typeIDs)
		return nil, fmt.Errorf("record and claim jobs: %w", err)
	}
	maps.DeleteFunc(w.dirtyTypes, func(id int64, _ bool) bool { return recorded[id] != nil })
	maps.DeleteFunc(w.finished, func(_ attemptID, a *attempt) bool { return recorded[a.typeID] != nil })
	return claimed, nil
}

// dueTypes looks, without locking, for the workers' types that may have a job to start,
// or are to be marked as served.
func (w *workers) dueTypes(ctx context.Context, types map[string]*Type, free int) (map[int64]*Type, error) {
	w.nextDue = maxDue
	if free == 0 {
		return nil, nil
	}
	rows, err := w.node.DB.ListDefinedJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	due := map[int64]*Type{}
	now := w.node.DB.Now()
	for _, row := range rows {
		def := types[row.Name]
		if def == nil {
			continue
		}
		// Recording an attempt may lift a limit, or unblock a successor.
		if w.dirtyTypes[row.ID] || needsServedMark(row, now) {
			due[row.ID] = def
			continue
		}
		if row.Pending == 0 {
			continue
		}
		allowed, err := mayStart(ctx, typeState{def: def, row: row, now: now, queries: w.node.DB.Queries}, free)
		switch {
		case err != nil:
			return nil, err
		case allowed == 0:
		case row.NextDue <= now.UnixMicro():
			due[row.ID] = def
		default:
			w.nextDue = min(w.nextDue, row.NextDue)
		}
	}
	return due, nil
}

func needsServedMark(row db.BelfryJobType, now time.Time) bool {
	return row.ServedAt == nil || now.Sub(*row.ServedAt) > servedInterval
}

// recordFinished ends the finished attempts of one type, and returns what is left of the workers' claim.
func (w *workers) recordFinished(ctx context.Context, t *typeTx) (*claim, error) {
	claims, err := t.claims(ctx)
	if err != nil {
		return nil, err
	}
	ours := claims[w.name]
	if ours == nil {
		return &claim{row: db.BelfryJobClaim{TypeID: t.row.ID, Crew: w.name, NodeName: w.node.Name}}, nil
	}
	var running []claimedJob
	for _, job := range ours.jobs {
		if w.running[job.attemptID] != nil {
			running = append(running, job)
			continue
		}
		// A job that is neither running nor finished never started: the answer to its claim was lost.
		result := attemptResult{undone: true, endedAt: t.Now}
		if a := w.finished[job.attemptID]; a != nil {
			result = a.result
		}
		if err := t.endAttempt(ctx, job, w.node.Name, result); err != nil {
			return nil, err
		}
	}
	ours.jobs = running
	return ours, t.flush(ctx)
}

// claimDue claims the first due jobs across the wanted types, and returns them in the order in which they start.
func (w *workers) claimDue(
	ctx context.Context, locked lockedTypes, wanted map[int64]*Type, claims map[int64]*claim, free int,
) ([]*attempt, error) {
	dueByType := map[int64]dueJobs{}
	var first []db.QueuedJob
	for id, def := range wanted {
		t := locked[id]
		if t == nil {
			continue
		}
		if needsServedMark(t.row, t.Now) {
			if err := t.SetJobTypeServed(ctx, db.SetJobTypeServedParams{ID: id, ServedAt: &t.Now}); err != nil {
				return nil, err
			}
		}
		allowed, err := mayStart(ctx, typeState{def: def, row: t.row, now: t.Now, queries: t.Queries}, free)
		if err != nil {
			return nil, err
		}
		if allowed == 0 {
			continue
		}
		due, err := t.listDue(ctx, allowed)
		if err != nil {
			return nil, err
		}
		dueByType[id] = due
		first = append(first, due.jobs...)
	}
	slices.SortFunc(first, inStartOrder)
	first = first[:min(len(first), free)]
	share := map[int64]int{}
	for _, job := range first {
		share[job.TypeID]++
	}
	started := map[int64][]*attempt{}
	for id, due := range dueByType {
		t := locked[id]
		attempts, err := t.start(ctx, due.jobs[:share[id]], claims[id], wanted[id])
		if err != nil {
			return nil, err
		}
		started[id] = attempts
		if due.complete && share[id] == len(due.jobs) {
			t.row.NextDue = due.nextDue
			w.nextDue = min(w.nextDue, due.nextDue)
		}
	}
	claimed := make([]*attempt, len(first))
	for i, job := range first {
		claimed[i] = started[job.TypeID][0]
		started[job.TypeID] = started[job.TypeID][1:]
	}
	return claimed, nil
}

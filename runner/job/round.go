package job

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// typeRowsFor is how long busy workers go by the rows of the types as they last read them.
const typeRowsFor = 25 * time.Millisecond

// typeRows are the rows of the defined types, read without a lock.
type typeRows struct {
	byName map[string]db.BelfryJobType
	readAt time.Time
	// wakeUps is the queue's count at that time.
	wakeUps int64
}

// readTypeRows reads the rows again, unless the workers are busy, the rows are
// recent, and this process knows of no change to the queue since.
func (w *workers) readTypeRows(ctx context.Context) error {
	wakeUps := w.queue.wakeUps.Load()
	if w.busy && w.rows.wakeUps == wakeUps && time.Since(w.rows.readAt) < typeRowsFor {
		return nil
	}
	rows, err := w.queue.definedRows(ctx)
	if err != nil {
		return err
	}
	w.rows = typeRows{byName: rows, readAt: time.Now(), wakeUps: wakeUps}
	clear(w.services.read)
	return nil
}

// recordAndClaim records every finished attempt and claims up to free new jobs,
// in one transaction. It goes by the stored claims, so it is safe to repeat when
// the answer to its commit was lost. It also notes when a job will next be due.
func (w *workers) recordAndClaim(ctx context.Context, nodeID int64, types map[string]*Type, free int) ([]*attempt, error) {
	w.services.beginRound(w.finished)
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
	// Watching a context costs each statement two switches between goroutines. The connection has its own timeouts.
	unwatched := context.WithoutCancel(ctx)
	var claimed []*attempt
	var recorded lockedTypes
	err = w.queue.transact(ctx, w.queue.lockAvailable(unwatched, typeIDs), func(tx *db.Tx, locked lockedTypes) (err error) {
		recorded = locked
		if err := w.services.lock(unwatched, tx, wanted); err != nil {
			return err
		}
		claimed, err = w.recordAndClaimLocked(unwatched, locked, nodeID, wanted, free)
		return err
	})
	if err != nil {
		// The commit may have gone through.
		maps.Copy(w.dirtyTypes, typeIDs)
		return nil, fmt.Errorf("record and claim jobs: %w", err)
	}
	w.services.committed()
	for id, t := range recorded {
		delete(w.dirtyTypes, id)
		w.rows.byName[t.row.Name] = t.row
	}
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
	if err := w.readTypeRows(ctx); err != nil {
		return nil, err
	}
	if err := w.recallHold(ctx); err != nil {
		return nil, err
	}
	due := map[int64]*Type{}
	now := w.node.DB.Now()
	for name, def := range types {
		row, ok := w.rows.byName[name]
		if !ok {
			continue
		}
		recovered, err := w.services.hasRecovered(ctx, def, row)
		if err != nil {
			return nil, err
		}
		// Recording an attempt may lift a limit, or unblock a successor.
		if w.dirtyTypes[row.ID] || needsServedMark(row, now) || recovered {
			due[row.ID] = def
			continue
		}
		allowed, err := w.mayStartDue(ctx, typeState{def: def, row: row, now: now, queries: w.node.DB.Queries}, free)
		if err != nil {
			return nil, err
		}
		if allowed > 0 {
			due[row.ID] = def
		}
	}
	return due, nil
}

// recallHold takes the hold as this node last saw it. Only while that keeps jobs from starting does it cost a statement.
func (w *workers) recallHold(ctx context.Context) (err error) {
	w.hold = w.node.Hold.Last()
	if w.node.Hold.Stops(w.hold, w.node.DB.Now()) {
		w.hold, err = w.node.Hold.Read(ctx, w.node.DB.Queries)
	}
	return err
}

// mayStartDue is mayStart for a type that may have a due job. For another it is 0, and notes when one will be due.
func (w *workers) mayStartDue(ctx context.Context, t typeState, free int) (int, error) {
	if t.row.Pending == 0 {
		return 0, nil
	}
	// A probe need not be due.
	down, err := w.services.isDown(ctx, t.def)
	if err != nil {
		return 0, err
	}
	if t.row.NextDue > t.now.UnixMicro() && !down {
		w.nextDue = min(w.nextDue, t.row.NextDue)
		return 0, nil
	}
	t.hold = w.hold
	t.holds = w.node.Hold
	t.capacities = w.capacities
	t.services = w.services
	return mayStart(ctx, t, free)
}

func needsServedMark(row db.BelfryJobType, now time.Time) bool {
	return row.ServedAt == nil || now.Sub(*row.ServedAt) > servedInterval
}

func (w *workers) recordAndClaimLocked(
	ctx context.Context, locked lockedTypes, nodeID int64, wanted map[int64]*Type, free int,
) ([]*attempt, error) {
	claims := map[int64]*claim{}
	evicted := false
	for id, t := range locked {
		stored, err := t.GetOwnClaim(ctx, db.GetOwnClaimParams{ID: nodeID, TypeID: id, Crew: w.name})
		if err != nil {
			return nil, err
		}
		row := db.BelfryJobClaim{TypeID: id, Crew: w.name, NodeID: nodeID, NodeName: w.node.Name, Jobs: stored.Jobs}
		claims[id], err = w.recordFinished(ctx, t, row)
		if err != nil {
			return nil, err
		}
		evicted = stored.LiveNodes == 0
		t.lastFence = stored.LastFence
		w.hold, err = w.node.Hold.ReadRevision(ctx, t.Queries, stored.HoldRevision)
		if err != nil {
			return nil, err
		}
	}
	w.services.freePlaces(locked)
	// The next job of a key can then start in this round.
	if err := locked.turns().passOn(ctx); err != nil {
		return nil, err
	}
	dueByType := map[int64]dueJobs{}
	for id, t := range locked {
		// What an evicted node claimed would be taken from it at once.
		if wanted[id] == nil || evicted {
			continue
		}
		due, err := w.offer(ctx, t, wanted[id], free)
		if err != nil {
			return nil, err
		}
		dueByType[id] = due
	}
	claimed, err := w.claimFirst(ctx, locked, wanted, dueByType, claims, free)
	if err != nil {
		return nil, err
	}
	if err := w.services.startAndSave(ctx, claimed, locked); err != nil {
		return nil, err
	}
	for id, t := range locked {
		if err := t.saveClaim(ctx, claims[id]); err != nil {
			return nil, err
		}
	}
	return claimed, nil
}

// recordFinished ends the finished attempts in the workers' claim on one type, and returns what is left of it.
func (w *workers) recordFinished(ctx context.Context, t *typeTx, row db.BelfryJobClaim) (*claim, error) {
	jobs, err := decodeClaim(row.Jobs)
	if err != nil {
		return nil, err
	}
	left := &claim{row: row}
	t.ended = slices.Grow(t.ended, min(len(jobs), len(w.finished)))
	for _, job := range jobs {
		if w.running[job.attemptID] != nil {
			left.jobs = append(left.jobs, job)
			continue
		}
		// A job that is neither running nor finished never started: the answer to its claim was lost.
		result := attemptResult{undone: true, endedAt: t.Now}
		if a := w.finished[job.attemptID]; a != nil {
			result = a.result
			if err := w.services.end(ctx, a); err != nil {
				return nil, err
			}
		}
		if err := t.endAttempt(ctx, job, w.node.Name, result); err != nil {
			return nil, err
		}
	}
	return left, t.flush(ctx)
}

// offer marks a type as served, and lists those of its due jobs that its limits let start.
func (w *workers) offer(ctx context.Context, t *typeTx, def *Type, free int) (dueJobs, error) {
	if needsServedMark(t.row, t.Now) {
		t.row.ServedAt = new(t.Now)
		mark := db.SetJobTypeServedParams{ID: t.row.ID, ServedAt: t.row.ServedAt}
		if err := t.Deferred.SetJobTypeServed(ctx, mark); err != nil {
			return dueJobs{}, err
		}
	}
	if err := w.services.endBackoffs(ctx, t, def); err != nil {
		return dueJobs{}, err
	}
	allowed, err := w.mayStartDue(ctx, typeState{def: def, row: t.row, now: t.Now, queries: t.Queries}, free)
	if err != nil || allowed == 0 {
		return dueJobs{}, err
	}
	if service := w.services.locked[def.Service]; service != nil && service.IsDown() {
		return w.services.offerProbe(ctx, t, def)
	}
	return t.listDue(ctx, allowed)
}

// claimFirst claims the first of the offered jobs across all types, and returns them in the order in which they start.
func (w *workers) claimFirst(
	ctx context.Context, locked lockedTypes, defs map[int64]*Type,
	dueByType map[int64]dueJobs, claims map[int64]*claim, free int,
) ([]*attempt, error) {
	var first []db.QueuedJob
	for _, due := range dueByType {
		first = append(first, due.jobs...)
	}
	slices.SortFunc(first, inStartOrder)
	first = chooseFirst(w.services.keepAllowed(first, defs), defs, w.capacities, free)
	share := map[int64]int{}
	for _, job := range first {
		share[job.TypeID]++
	}
	started := map[int64][]*attempt{}
	for id, due := range dueByType {
		t := locked[id]
		attempts, err := t.start(ctx, due.jobs[:share[id]], claims[id], defs[id])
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

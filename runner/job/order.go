package job

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// A job with an order key has a turn, from when it is added until it completes
// or is cancelled. All but the first of a key are blocked in the queue, where
// they cost a claim nothing. The job's own row does not say so, and need not be
// rewritten when its turn comes.
//
// A key spans types, so turns have a lock of their own, the counter's row. It
// is taken after the types' locks. Giving out a turn waits for it. Passing a
// turn on waits for no lock, and so cannot deadlock: when the counter or the next
// job's type is taken, it stores a handover, which handover.go finishes.

var errTurnsBusy = errors.New("the turns of order keys are locked")

// turns is what one transaction does to the order of jobs. All its types share it.
type turns struct {
	tx    db.PipelinedTx
	types lockedTypes
	// last is the latest turn given out, once isLocked.
	last     int64
	isLocked bool
	// ended has the jobs whose turn is over, and is yet to be passed on.
	ended []int64
	// reachedOtherType says that a job was unblocked whose type is not among types.
	reachedOtherType bool
}

func isOrdered(job jobRow) bool { return len(job.OrderKey) > 0 }

// lock returns errTurnsBusy after a second.
func (o *turns) lock(ctx context.Context) (err error) {
	if o.isLocked {
		return nil
	}
	o.last, err = o.tx.LockTurnCounterBriefly(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		err = o.tx.InsertTurnCounter(ctx)
	}
	if db.IsLockTimeout(err) || db.IsDuplicate(err) {
		return errTurnsBusy
	}
	o.isLocked = err == nil
	return err
}

// lockIfFree returns errTurnsBusy at once.
func (o *turns) lockIfFree(ctx context.Context) (err error) {
	if o.isLocked {
		return nil
	}
	o.last, err = o.tx.LockTurnCounterIfFree(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		return errTurnsBusy
	}
	o.isLocked = err == nil
	return err
}

// awaitTurns returns once the counter has been free. It holds no type meanwhile.
func (q *Queue) awaitTurns(ctx context.Context) error {
	return q.node.DB.Tx(ctx, func(tx *db.Tx) error {
		_, err := tx.LockTurnCounter(ctx)
		return ignoreNoRows(err)
	})
}

// give puts jobs last in the order of their keys, and reports which of them have another before them.
func (o *turns) give(ctx context.Context, jobs []db.JobTurn) (mustWait map[int64]bool, err error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	if err := o.lock(ctx); err != nil {
		return nil, err
	}
	keys := make([]string, len(jobs))
	for i, job := range jobs {
		keys[i] = string(job.OrderKey)
	}
	used, err := o.tx.UsedOrderKeys(ctx, slices.Compact(slices.Sorted(slices.Values(keys))))
	if err != nil {
		return nil, err
	}
	mustWait = make(map[int64]bool, len(jobs))
	for i, key := range keys {
		o.last++
		jobs[i].Turn = o.last
		mustWait[jobs[i].JobID] = used[key]
		used[key] = true
	}
	if err := o.tx.Deferred.InsertJobTurns(ctx, jobs); err != nil {
		return nil, err
	}
	return mustWait, o.tx.Deferred.SaveTurnCounter(ctx, o.last)
}

// giveToNew is give for those of some new jobs that have an order key.
func (o *turns) giveToNew(ctx context.Context, rows []db.BelfryJob) (mustWait map[int64]bool, err error) {
	var ordered []db.JobTurn
	for _, row := range rows {
		if len(row.OrderKey) > 0 {
			ordered = append(ordered, db.JobTurn{JobID: row.ID, OrderKey: row.OrderKey})
		}
	}
	return o.give(ctx, ordered)
}

// keepOrGive reports whether a job that a person retries has another before it. One that was cancelled goes last.
func (o *turns) keepOrGive(ctx context.Context, job jobRow) (mustWait bool, err error) {
	// With the lock, nobody passes the turn to the job's old place in the queue.
	if err := o.lock(ctx); err != nil {
		return false, err
	}
	kept, err := o.tx.ListJobsWithTurn(ctx, []int64{job.ID})
	if err != nil {
		return false, err
	}
	if len(kept) == 0 {
		waits, err := o.give(ctx, []db.JobTurn{{JobID: job.ID, OrderKey: job.OrderKey}})
		return waits[job.ID], err
	}
	first, err := o.tx.FirstOfSameKey(ctx, kept)
	return first[job.ID].JobID != job.ID, err
}

// end notes that a job has completed or is cancelled.
func (o *turns) end(id int64) { o.ended = append(o.ended, id) }

// passOn unblocks the jobs that are first now that others have ended, with the same few statements however many they are.
func (o *turns) passOn(ctx context.Context) error {
	ended := o.ended
	o.ended = nil
	if len(ended) == 0 {
		return nil
	}
	// Without the lock, a job that is being added behind one of these could be missed.
	err := o.lockIfFree(ctx)
	if errors.Is(err, errTurnsBusy) {
		if err := o.tx.Deferred.DeleteJobTurns(ctx, ended); err != nil {
			return err
		}
		return o.handOver(ctx, ended)
	}
	if err != nil {
		return err
	}
	first, err := o.remove(ctx, ended)
	if err != nil {
		return err
	}
	busyTypes, err := o.unblock(ctx, first)
	if err != nil {
		return err
	}
	return o.handOver(ctx, slices.DeleteFunc(ended, func(id int64) bool { return !busyTypes[first[id].TypeID] }))
}

// remove deletes the turns of ended jobs, and returns for each the job that is now first under its key.
func (o *turns) remove(ctx context.Context, ended []int64) (map[int64]db.QueuedJob, error) {
	// Reading comes first: on a page that this transaction has changed, InnoDB checks each entry of the index against its row.
	first, err := o.tx.FirstOtherOfSameKey(ctx, ended)
	if err != nil {
		return nil, err
	}
	if err := o.tx.Deferred.DeleteJobTurns(ctx, ended); err != nil {
		return nil, err
	}
	sorted := slices.Sorted(slices.Values(ended))
	for _, job := range first {
		if _, hasEndedToo := slices.BinarySearch(sorted, job.JobID); hasEndedToo {
			return o.tx.FirstOfSameKey(ctx, ended)
		}
	}
	return first, nil
}

func (o *turns) handOver(ctx context.Context, ended []int64) error {
	for some := range slices.Chunk(ended, handoverBatch) {
		if err := o.tx.Deferred.InsertHandovers(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// unblock lets the first jobs of some keys start, and does nothing to one that
// is not blocked. It leaves out the types that another transaction has locked, and returns them.
func (o *turns) unblock(ctx context.Context, first map[int64]db.QueuedJob) (busyTypes map[int64]bool, err error) {
	byType := map[int64][]db.QueuedJob{}
	for _, job := range first {
		byType[job.TypeID] = append(byType[job.TypeID], job)
	}
	busyTypes = map[int64]bool{}
	for id, jobs := range byType {
		if t := o.types[id]; t != nil {
			err = t.unblock(ctx, jobs)
		} else {
			err = o.unblockInOtherType(ctx, id, jobs)
		}
		if errors.Is(err, errLockBusy) {
			busyTypes[id] = true
		} else if err != nil {
			return nil, err
		}
	}
	return busyTypes, nil
}

func (o *turns) unblockInOtherType(ctx context.Context, typeID int64, jobs []db.QueuedJob) error {
	row, err := o.tx.LockJobTypeIfFree(ctx, typeID)
	if errors.Is(err, sql.ErrNoRows) {
		return errLockBusy
	}
	if err != nil {
		return err
	}
	t := &typeTx{PipelinedTx: o.tx, row: row, stored: row, turns: o}
	if err := t.unblock(ctx, jobs); err != nil {
		return err
	}
	o.reachedOtherType = true
	return t.save(ctx)
}

// unblock keeps the jobs among those that flush is yet to write, if it can. One that starts in this transaction is then never written.
func (t *typeTx) unblock(ctx context.Context, jobs []db.QueuedJob) error {
	if err := t.flush(ctx); err != nil {
		return err
	}
	for _, job := range jobs {
		t.row.NextDue = min(t.row.NextDue, dueOf(job.SortKey))
	}
	deleted, err := t.DeleteIfAllBlocked(ctx, jobs, blockedBit)
	if err != nil {
		return err
	}
	if !deleted {
		return t.Deferred.UnblockQueuedJobs(ctx, jobs, blockedBit, t.Now.UnixMicro())
	}
	for _, job := range jobs {
		job.UnblockedAt = t.Now.UnixMicro()
		t.queued = append(t.queued, job)
	}
	return nil
}

// retryOrdered makes a job with an order key pending for a person.
func (t *typeTx) retryOrdered(ctx context.Context, job jobRow) error {
	mustWait, err := t.turns.keepOrGive(ctx, job)
	if err != nil {
		return err
	}
	t.insertQueued(job.ID, blockedIf(mustWait, job.Place))
	return t.saveJob(ctx, job)
}

// queuedSortKey is the sort key that a job has in the queue, if it is there.
func queuedSortKey(ctx context.Context, queries *db.Queries, job jobRow) (int64, error) {
	if !isOrdered(job) {
		return job.Place, nil
	}
	blocked, err := queries.IsJobQueuedAt(ctx, db.IsJobQueuedAtParams{
		TypeID: job.TypeID, Place: job.Place | blockedBit, JobID: job.ID,
	})
	return blockedIf(blocked, job.Place), err
}

// withoutTurn drops those of some ended jobs that still hold back their key.
func (t *typeTx) withoutTurn(ctx context.Context, ids []int64) ([]int64, error) {
	held, err := t.ListJobsWithTurn(ctx, ids)
	return slices.DeleteFunc(ids, func(id int64) bool { return slices.Contains(held, id) }), err
}

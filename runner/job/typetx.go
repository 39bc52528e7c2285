package job

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/trouble"
)

// typeTx is a transaction that has locked the row of one job type. That lock
// makes order, concurrency, unique keys and counts exact. locks.go takes it.
type typeTx struct {
	db.PipelinedTx
	// row has the counts as this transaction leaves them, and stored as it found them.
	row, stored db.BelfryJobType
	// queued, ended and attempts are written in bulk by flush.
	queued   []db.QueuedJob
	ended    []db.BelfryJobEnd
	attempts []db.BelfryJobAttempt
	// failed has the jobs that this transaction ends as failed.
	failed []jobRow
	// causes has the change to each cause's count.
	causes map[string]int64
	// tally has what the ended attempts mean for the streak of failures.
	tally trouble.Tally
	turns *turns
	// lastFence is the highest of any type, as a round of the workers has read it under this lock.
	lastFence int64
}

// lockedTypes has the types of one transaction by id.
type lockedTypes map[int64]*typeTx

func (locked lockedTypes) rows() []db.BelfryJobType {
	rows := make([]db.BelfryJobType, 0, len(locked))
	for _, t := range locked {
		rows = append(rows, t.row)
	}
	return rows
}

// turns is shared by all types of a transaction. Without a type, no turn has ended.
func (locked lockedTypes) turns() *turns {
	for _, t := range locked {
		return t.turns
	}
	return &turns{}
}

// jobRow is the part of a job's row that changes.
type jobRow = db.GetJobRowRow

// isFailed relies on a job having a cause only while it is failed.
func isFailed(job jobRow) bool { return job.Cause != "" }

// transact runs fn in a transaction, with the types whose rows lock returns.
func (q *Queue) transact(ctx context.Context, lock lockTypes, fn func(*db.Tx, lockedTypes) error) error {
	return q.transactOnTurns(ctx, lock, func(o *turns) error { return fn(o.tx.Tx, o.types) })
}

// transactOnTurns is transact for a caller that may need the turns while it has no type.
func (q *Queue) transactOnTurns(ctx context.Context, lock lockTypes, fn func(*turns) error) error {
	var locked lockedTypes
	var order *turns
	err := q.node.DB.PipelinedTx(ctx, func(tx db.PipelinedTx) error {
		rows, err := lock(tx.Tx)
		if err != nil {
			return err
		}
		locked = make(lockedTypes, len(rows))
		order = &turns{tx: tx, types: locked}
		for _, row := range rows {
			locked[row.ID] = &typeTx{PipelinedTx: tx, row: row, stored: row, turns: order}
		}
		// The wait for the locks may have been long.
		tx.Now = q.node.DB.Now()
		if err := fn(order); err != nil {
			return err
		}
		if err := order.passOn(ctx); err != nil {
			return err
		}
		for _, t := range locked {
			if err := t.save(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if order.reachedOtherType {
		q.wakeUp()
	}
	for _, t := range locked {
		for _, job := range t.failed {
			q.node.Log.Error("job failed",
				"type", t.row.Name, "job_id", job.ID, "attempts", job.Attempts, "code", job.Code, "message", job.LastError)
		}
	}
	return nil
}

// flush writes the rows that insertQueued, insertEnd and insertAttempt have collected.
func (t *typeTx) flush(ctx context.Context) error {
	if err := t.Deferred.InsertQueuedJobs(ctx, t.queued); err != nil {
		return err
	}
	t.queued = nil
	if err := t.Deferred.InsertJobEnds(ctx, t.ended); err != nil {
		return err
	}
	t.ended = nil
	if err := t.Deferred.SaveJobAttempts(ctx, t.attempts); err != nil {
		return err
	}
	t.attempts = nil
	return nil
}

// save writes all that is left to write before the commit.
func (t *typeTx) save(ctx context.Context) error {
	if len(t.failed) > 0 && !isOwn(t.row.Name) {
		if err := t.digest(ctx, t.failed); err != nil {
			return err
		}
	}
	if err := t.saveStreak(ctx); err != nil {
		return err
	}
	for cause, delta := range t.causes {
		if err := t.saveCause(ctx, cause, delta); err != nil {
			return err
		}
	}
	if err := t.flush(ctx); err != nil || t.row == t.stored {
		return err
	}
	return t.Deferred.SaveJobCounts(ctx, db.SaveJobCountsParams{
		ID: t.row.ID, NextDue: t.row.NextDue, Pending: t.row.Pending, Processing: t.row.Processing,
		Completed: t.row.Completed, Failed: t.row.Failed, Cancelled: t.row.Cancelled, Fence: t.row.Fence,
	})
}

// nextFence numbers an attempt. The time keeps the numbers growing after a restored backup, or a type that was removed.
func (t *typeTx) nextFence() int64 {
	t.row.Fence = max(t.row.Fence+1, t.lastFence+1, t.Now.UnixMicro())
	return t.row.Fence
}

func (t *typeTx) maxAttempts(job jobRow) int64 { return cmp.Or(job.MaxAttempts, t.row.MaxAttempts) }

func (t *typeTx) insertQueued(id, sortKey int64) {
	t.queued = append(t.queued, db.QueuedJob{TypeID: t.row.ID, SortKey: sortKey, JobID: id})
	t.row.Pending++
	if !isBlocked(sortKey) {
		t.row.NextDue = min(t.row.NextDue, dueOf(sortKey))
	}
}

// deleteQueued reports whether the job was in the queue.
func (t *typeTx) deleteQueued(ctx context.Context, job jobRow) (bool, error) {
	if err := t.flush(ctx); err != nil {
		return false, err
	}
	sortKey, err := queuedSortKey(ctx, t.Queries, job)
	if err != nil {
		return false, err
	}
	n, err := t.DeleteQueuedJob(ctx, db.DeleteQueuedJobParams{TypeID: t.row.ID, Place: sortKey, JobID: job.ID})
	t.row.Pending -= n
	return n > 0, err
}

// deleteFirstQueued deletes the first due jobs as one range for each priority, which is far cheaper than by id.
func (t *typeTx) deleteFirstQueued(ctx context.Context, jobs []db.QueuedJob) error {
	t.row.Pending -= int64(len(jobs))
	jobs = t.dropUnwritten(jobs)
	for len(jobs) > 0 {
		n := 1
		for n < len(jobs) && priorityOf(jobs[n].SortKey) == priorityOf(jobs[0].SortKey) {
			n++
		}
		if err := t.Deferred.DeleteQueuedJobRange(ctx, jobs[:n]); err != nil {
			return err
		}
		jobs = jobs[n:]
	}
	return nil
}

// dropUnwritten keeps flush from writing these jobs to the queue, and returns those that are stored there.
func (t *typeTx) dropUnwritten(jobs []db.QueuedJob) (stored []db.QueuedJob) {
	if len(t.queued) == 0 {
		return jobs
	}
	unwritten := make(map[int64]db.QueuedJob, len(t.queued))
	for _, job := range t.queued {
		unwritten[job.JobID] = job
	}
	for _, job := range jobs {
		if _, found := unwritten[job.JobID]; !found {
			stored = append(stored, job)
		}
		delete(unwritten, job.JobID)
	}
	t.queued = slices.SortedFunc(maps.Values(unwritten), inStartOrder)
	return stored
}

// endNow is the end of a job that is not processing.
func (t *typeTx) endNow(status endStatus) db.BelfryJobEnd {
	return db.BelfryJobEnd{Status: status, EndedAt: t.Now.UnixMicro()}
}

func (t *typeTx) insertEnd(end db.BelfryJobEnd) {
	end.TypeID = t.row.ID
	t.ended = append(t.ended, end)
	*t.count(end.Status)++
}

// deleteEnds deletes the ends of those jobs that have this status, and counts them.
func (t *typeTx) deleteEnds(ctx context.Context, status endStatus, ids ...int64) (int64, error) {
	n, err := t.DeleteJobEnds(ctx, db.DeleteJobEndsParams{TypeID: t.row.ID, Status: status, Ids: ids})
	*t.count(status) -= n
	return n, err
}

func (t *typeTx) count(status endStatus) *int64 {
	switch status {
	case endCompleted:
		return &t.row.Completed
	case endFailed:
		return &t.row.Failed
	default:
		return &t.row.Cancelled
	}
}

func (t *typeTx) saveJob(ctx context.Context, job jobRow) error {
	return t.Deferred.SaveJobRow(ctx, db.SaveJobRowParams{
		ID: job.ID, Place: job.Place, Attempts: job.Attempts, MaxAttempts: job.MaxAttempts,
		Code: job.Code, LastError: job.LastError, Cause: job.Cause, MergedInto: job.MergedInto,
		LaterSince: job.LaterSince, RetriedAt: job.RetriedAt, RetriedAttempt: job.RetriedAttempt,
	})
}

// insertJobs fills in the rows' ids. They need not be consecutive, but while a
// type is locked its newest rows are these.
func insertJobs(ctx context.Context, tx *db.Tx, rows []db.BelfryJob) error {
	if err := tx.InsertJobs(ctx, rows); err != nil {
		return err
	}
	byType := map[int64][]*db.BelfryJob{}
	for i := range rows {
		byType[rows[i].TypeID] = append(byType[rows[i].TypeID], &rows[i])
	}
	for typeID, rows := range byType {
		newest := db.ListJobIDsByTypeParams{TypeID: typeID, ID: math.MaxInt64, Limit: int32(len(rows))}
		ids, err := tx.ListJobIDsByType(ctx, newest)
		if err != nil {
			return err
		}
		for i, id := range ids {
			rows[len(rows)-1-i].ID = id
		}
	}
	return nil
}

// ignoreNoRows is for a row that may be missing, as when another node's clean-up has just removed it.
func ignoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

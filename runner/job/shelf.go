package job

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// shelf is one type's jobs, inside a transaction that has them to itself. That
// one lock is what makes order, concurrency, unique keys and counts exact, and
// leaves no two transactions to deadlock.
type shelf struct {
	*db.Tx
	row, stored db.BelfryJobType
	// queued and ended are written in bulk by flush.
	queued []db.QueuedJob
	ended  []db.BelfryJobEnd
	// failed has the jobs that this transaction ends as failed.
	failed []facts
	// causes has the changes to their counts.
	causes map[string]int64
}

// facts is the part of a job's row that changes.
type facts = db.GetJobFactsRow

// write runs fn with the shelves of these types.
func (q *Queue) write(ctx context.Context, typeIDs map[int64]bool, fn func(*db.Tx, map[int64]*shelf) error) error {
	shelves := make(map[int64]*shelf, len(typeIDs))
	err := q.node.DB.Tx(ctx, func(tx *db.Tx) error {
		for _, id := range slices.Sorted(maps.Keys(typeIDs)) {
			row, err := tx.LockJobType(ctx, id)
			if err != nil {
				return err
			}
			shelves[id] = &shelf{Tx: tx, row: row, stored: row}
		}
		// The wait for the locks may have been long.
		tx.Now = q.node.DB.Now()
		if err := fn(tx, shelves); err != nil {
			return err
		}
		for _, s := range shelves {
			if err := s.save(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, s := range shelves {
		for _, job := range s.failed {
			q.node.Log.Error("job failed", "type", s.row.Name, "job_id", job.ID, "attempts", job.Attempts, "code", job.Code, "message", job.LastError)
		}
	}
	return nil
}

// writeOne runs fn with the shelf of one type.
func (q *Queue) writeOne(ctx context.Context, typeID int64, fn func(*shelf) error) error {
	return q.write(ctx, map[int64]bool{typeID: true}, func(_ *db.Tx, shelves map[int64]*shelf) error { return fn(shelves[typeID]) })
}

func (s *shelf) flush(ctx context.Context) error {
	queued, ended := s.queued, s.ended
	s.queued, s.ended = nil, nil
	if err := s.InsertQueuedJobs(ctx, queued); err != nil {
		return err
	}
	return s.InsertJobEnds(ctx, ended)
}

func (s *shelf) save(ctx context.Context) error {
	if len(s.failed) > 0 && !isOwn(s.row.Name) {
		if err := s.digest(ctx, s.failed); err != nil {
			return err
		}
	}
	if err := s.saveCauses(ctx); err != nil {
		return err
	}
	if err := s.flush(ctx); err != nil || s.row == s.stored {
		return err
	}
	r := s.row
	return s.SaveJobCounts(ctx, db.SaveJobCountsParams{
		ID: r.ID, NextDue: r.NextDue, Pending: r.Pending, Processing: r.Processing, Completed: r.Completed, Failed: r.Failed, Cancelled: r.Cancelled,
	})
}

// push makes a job pending.
func (s *shelf) push(id, place int64) {
	s.queued = append(s.queued, db.QueuedJob{TypeID: s.row.ID, Place: place, JobID: id})
	s.row.Pending++
	if place < held {
		s.row.NextDue = min(s.row.NextDue, dueAt(place))
	}
}

// pull takes a job out of the queue, and reports whether it was pending.
func (s *shelf) pull(ctx context.Context, job facts) (bool, error) {
	if err := s.flush(ctx); err != nil {
		return false, err
	}
	n, err := s.DeleteQueuedJob(ctx, db.DeleteQueuedJobParams{TypeID: s.row.ID, Place: job.Place, JobID: job.ID})
	s.row.Pending -= n
	return n > 0, err
}

func (s *shelf) end(end db.BelfryJobEnd) {
	end.TypeID = s.row.ID
	s.ended = append(s.ended, end)
	*s.count(end.Status)++
}

// unend deletes the ends of those jobs that have this one, and counts them.
func (s *shelf) unend(ctx context.Context, status ending, ids ...int64) (int64, error) {
	n, err := s.DeleteJobEnds(ctx, db.DeleteJobEndsParams{TypeID: s.row.ID, Status: status, Ids: ids})
	*s.count(status) -= n
	return n, err
}

func (s *shelf) count(status ending) *int64 {
	switch status {
	case endCompleted:
		return &s.row.Completed
	case endFailed:
		return &s.row.Failed
	default:
		return &s.row.Cancelled
	}
}

func (s *shelf) saveFacts(ctx context.Context, job facts) error {
	return s.SaveJobFacts(ctx, db.SaveJobFactsParams{
		ID: job.ID, Place: job.Place, Attempts: job.Attempts, MaxAttempts: job.MaxAttempts,
		Code: job.Code, LastError: job.LastError, Cause: job.Cause, MergedInto: job.MergedInto,
	})
}

// key tells which jobs with a unique key are pending and processing. There are none without a key.
func (s *shelf) key(ctx context.Context, key []byte) (db.BelfryJobKey, error) {
	row := db.BelfryJobKey{TypeID: s.row.ID, UniqueKey: key}
	if len(key) == 0 {
		return row, nil
	}
	stored, err := s.GetJobKey(ctx, db.GetJobKeyParams{TypeID: s.row.ID, UniqueKey: key})
	if errors.Is(err, sql.ErrNoRows) {
		return row, nil
	}
	return stored, err
}

func (s *shelf) saveKey(ctx context.Context, key db.BelfryJobKey) error {
	switch {
	case len(key.UniqueKey) == 0:
		return nil
	case key.PendingID == 0 && key.ProcessingID == 0:
		return s.DeleteJobKey(ctx, db.DeleteJobKeyParams{TypeID: key.TypeID, UniqueKey: key.UniqueKey})
	}
	return s.SaveJobKey(ctx, db.SaveJobKeyParams(key))
}

package job

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/belfry-cron/belfry/db"
)

// A long transaction that has locked one type must hold up no other type. So
// nobody waits for a type's lock for more than a second while they hold another
// type's, or while other types wait for them to go on.

var errLockBusy = errors.New("a job type is locked")

// lockTypes locks some types, and returns their rows.
type lockTypes func(*db.Tx) ([]db.BelfryJobType, error)

// write runs fn in a transaction that has locked all of these types.
func (q *Queue) write(ctx context.Context, typeIDs map[int64]bool, fn func(*db.Tx, lockedTypes) error) error {
	order := slices.Sorted(maps.Keys(typeIDs))
	lock := func(tx *db.Tx) (rows []db.BelfryJobType, err error) {
		for i, id := range order {
			lockOne := tx.LockJobTypeBriefly
			if i == 0 {
				lockOne = tx.LockJobType
			}
			row, err := lockOne(ctx, id)
			if i > 0 && db.IsLockTimeout(err) {
				// Let go of the others, and wait for this one first.
				order[0], order[i] = order[i], order[0]
				return nil, errLockBusy
			}
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
		return rows, nil
	}
	for {
		err := q.transact(ctx, lock, fn)
		if errors.Is(err, errTurnsBusy) {
			if err := q.awaitTurns(ctx); err != nil {
				return err
			}
		} else if !errors.Is(err, errLockBusy) {
			return err
		}
	}
}

// writeAvailable is write for a loop that serves every type. It leaves out
// those that a long transaction has locked, which the loop comes back to, and
// those that have just been deleted.
func (q *Queue) writeAvailable(ctx context.Context, typeIDs map[int64]bool, fn func(*db.Tx, lockedTypes) error) error {
	return q.transact(ctx, q.lockAvailable(ctx, typeIDs), fn)
}

func (q *Queue) lockAvailable(ctx context.Context, typeIDs map[int64]bool) lockTypes {
	return func(tx *db.Tx) (rows []db.BelfryJobType, err error) {
		for _, id := range slices.Sorted(maps.Keys(typeIDs)) {
			row, err := q.stuck.lock(ctx, tx, id)
			if errors.Is(err, errLockBusy) || errors.Is(err, sql.ErrNoRows) {
				continue
			}
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
		return rows, nil
	}
}

// writeOneIfAvailable is writeAvailable for one type.
func (q *Queue) writeOneIfAvailable(ctx context.Context, typeID int64, fn func(*typeTx) error) error {
	return q.writeAvailable(ctx, map[int64]bool{typeID: true}, func(_ *db.Tx, locked lockedTypes) error {
		if locked[typeID] == nil {
			return nil
		}
		return fn(locked[typeID])
	})
}

// stuckTypes has the types whose lock this node has waited for in vain, with their counts at the time.
type stuckTypes struct {
	mu     sync.Mutex
	counts map[int64]Stats
}

// lock returns errLockBusy for a type that is stuck. Only the first time does that take a second.
func (s *stuckTypes) lock(ctx context.Context, tx *db.Tx, id int64) (db.BelfryJobType, error) {
	before, wasStuck := s.get(id)
	if !wasStuck {
		if row, err := tx.LockJobTypeBriefly(ctx, id); !db.IsLockTimeout(err) {
			return row, err
		}
	} else if row, err := tx.LockJobTypeIfFree(ctx, id); !errors.Is(err, sql.ErrNoRows) {
		s.forget(id)
		return row, err
	}
	row, err := tx.GetJobType(ctx, id)
	if err != nil {
		return row, err
	}
	if wasStuck && statsOf(row) != before {
		// Many short transactions are taking turns, and only who waits gets one.
		s.forget(id)
		return tx.LockJobType(ctx, id)
	}
	s.remember(row)
	return row, errLockBusy
}

func (s *stuckTypes) get(id int64) (Stats, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts, ok := s.counts[id]
	return counts, ok
}

func (s *stuckTypes) remember(row db.BelfryJobType) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[row.ID] = statsOf(row)
}

func (s *stuckTypes) forget(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.counts, id)
}

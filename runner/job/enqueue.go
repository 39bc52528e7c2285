package job

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// Enqueue adds jobs, all or none, and returns their ids. For a request whose
// unique key has a pending job, that is the id. Once it returns, the jobs
// survive a crash.
func (q *Queue) Enqueue(ctx context.Context, reqs ...Request) (ids []int64, err error) {
	err = q.enqueue(ctx, reqs, func(b batch) (err error) {
		ids, err = b.add(ctx)
		return err
	})
	return ids, err
}

var errRepeated = errors.New("imported before")

// Import is Enqueue that is safe to repeat: the same list again, within the
// retention, adds nothing. added leaves out the jobs that met a pending twin.
func (q *Queue) Import(ctx context.Context, reqs []Request) (added int, repeated bool, err error) {
	err = q.enqueue(ctx, reqs, func(b batch) error {
		err := b.tx.InsertJobImport(ctx, db.InsertJobImportParams{Fingerprint: b.fingerprint(), CreatedAt: b.tx.Now})
		if db.IsDuplicate(err) {
			return errRepeated
		}
		if err == nil {
			_, err = b.add(ctx)
		}
		added = 0
		for _, s := range b.shelves {
			added += int(s.row.Pending - s.stored.Pending)
		}
		return err
	})
	if errors.Is(err, errRepeated) {
		return 0, true, nil
	}
	return added, false, err
}

// EnqueueAfter is for package schedule. It adds no job, and returns 0, while
// the previous one is pending or processing. step shares the transaction either way.
func (q *Queue) EnqueueAfter(ctx context.Context, previousID int64, req Request, step node.Step) (id int64, err error) {
	err = q.enqueue(ctx, []Request{req}, func(b batch) error {
		id = 0
		busy, err := b.shelfOf(0).isUnfinished(ctx, previousID)
		if err != nil {
			return err
		}
		if !busy {
			ids, err := b.add(ctx)
			if err != nil {
				return err
			}
			id = ids[0]
		}
		return step(ctx, b.tx, id)
	})
	return id, err
}

func (s *shelf) isUnfinished(ctx context.Context, id int64) (bool, error) {
	if _, err := s.GetJobCreatedAt(ctx, id); errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	ends, err := s.GetJobEnds(ctx, db.GetJobEndsParams{TypeID: s.row.ID, Ids: []int64{id}})
	return len(ends) == 0, err
}

func (q *Queue) enqueue(ctx context.Context, reqs []Request, fn func(batch) error) error {
	b, err := q.check(ctx, reqs)
	if err != nil {
		return err
	}
	return q.writeBatch(ctx, b, fn)
}

func (q *Queue) writeBatch(ctx context.Context, b batch, fn func(batch) error) error {
	typeIDs := map[int64]bool{}
	for _, req := range b.reqs {
		typeIDs[b.types[req.Type].ID] = true
	}
	err := q.write(ctx, typeIDs, func(tx *db.Tx, shelves map[int64]*shelf) error {
		b.tx, b.shelves = tx, shelves
		return fn(b)
	})
	if err != nil {
		return fmt.Errorf("enqueue: %w", err)
	}
	q.wakeUp()
	return nil
}

// batch is checked requests on their way into the queue.
type batch struct {
	reqs    []Request
	types   map[string]db.BelfryJobType
	tx      *db.Tx
	shelves map[int64]*shelf
}

func (q *Queue) check(ctx context.Context, reqs []Request) (b batch, err error) {
	if b.types, err = q.ensureTypes(ctx, nil); err != nil {
		return b, err
	}
	b.reqs = make([]Request, len(reqs))
	for i, req := range reqs {
		req.Type = strings.ToLower(req.Type)
		if b.reqs[i], err = req.checked(); err != nil {
			return b, req.refusal(i, len(reqs), fmt.Errorf("%w: %w", ErrInvalid, err))
		}
		if !b.types[req.Type].Defined || strings.HasPrefix(req.Type, reserved) {
			return b, req.refusal(i, len(reqs), b.unknown(req.Type))
		}
	}
	return b, nil
}

func (b batch) unknown(name string) error {
	var known []string
	for name, t := range b.types {
		if t.Defined && !strings.HasPrefix(name, reserved) {
			known = append(known, name)
		}
	}
	if slices.Sort(known); len(known) == 0 {
		return fmt.Errorf("%w %.200q: none is defined", ErrUnknownType, name)
	}
	return fmt.Errorf("%w %.200q: the types are %.500s", ErrUnknownType, name, strings.Join(known, ", "))
}

func (b batch) shelfOf(i int) *shelf { return b.shelves[b.types[b.reqs[i].Type].ID] }

func (b batch) fingerprint() string {
	hash := sha256.New()
	for _, r := range b.reqs {
		priority := -1
		if r.Priority != nil {
			priority = *r.Priority
		}
		_, _ = fmt.Fprintf(hash, "%q %s %q %d %d %d %d\n", r.Type, canonical(r.Payload), r.UniqueKey, priority, r.MaxAttempts, r.ScheduledAt.Unix(), r.Delay)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// add queues the requests that have no pending twin, and returns an id for each.
func (b batch) add(ctx context.Context) ([]int64, error) {
	type typedKey struct {
		typeID int64
		key    string
	}
	keys := map[typedKey]*db.BelfryJobKey{}
	var rows []db.BelfryJob
	// Each request gets the id of its own row, or of whichever job is pending under its key.
	rowOf, keyOf := make([]int, len(b.reqs)), make([]*db.BelfryJobKey, len(b.reqs))
	for i, req := range b.reqs {
		s := b.shelfOf(i)
		row := req.row(s.row, b.tx.Now)
		if k := (typedKey{s.row.ID, string(row.UniqueKey)}); k.key != "" {
			if keyOf[i] = keys[k]; keyOf[i] != nil {
				continue
			}
			key, err := s.key(ctx, row.UniqueKey)
			if err != nil {
				return nil, err
			}
			if keys[k], keyOf[i] = &key, &key; key.PendingID != 0 {
				continue
			}
			if key.ProcessingID != 0 {
				row.Place |= held
			}
		}
		rowOf[i], rows = len(rows), append(rows, row)
	}
	if err := insertJobs(ctx, b.tx, rows); err != nil {
		return nil, err
	}
	for _, row := range rows {
		s := b.shelves[row.TypeID]
		s.push(row.ID, row.Place)
		if key := keys[typedKey{row.TypeID, string(row.UniqueKey)}]; key != nil {
			key.PendingID = row.ID
			if err := s.saveKey(ctx, *key); err != nil {
				return nil, err
			}
		}
	}
	ids := make([]int64, len(b.reqs))
	for i, key := range keyOf {
		if key != nil {
			ids[i] = key.PendingID
		} else {
			ids[i] = rows[rowOf[i]].ID
		}
	}
	return ids, nil
}

// insertJobs fills in the rows' ids. Those need not be consecutive, but with
// its shelf locked a type's newest rows are these.
func insertJobs(ctx context.Context, tx *db.Tx, rows []db.BelfryJob) error {
	if err := tx.InsertJobs(ctx, rows); err != nil {
		return err
	}
	byType := map[int64][]*db.BelfryJob{}
	for i := range rows {
		byType[rows[i].TypeID] = append(byType[rows[i].TypeID], &rows[i])
	}
	for typeID, rows := range byType {
		ids, err := tx.ListJobIDsByType(ctx, db.ListJobIDsByTypeParams{TypeID: typeID, ID: math.MaxInt64, Limit: int32(len(rows))})
		if err != nil {
			return err
		}
		for i, id := range ids {
			rows[len(rows)-1-i].ID = id
		}
	}
	return nil
}

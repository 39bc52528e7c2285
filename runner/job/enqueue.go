package job

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/node"
)

// Enqueue adds jobs, all or none, and returns their ids. For a request whose
// unique key has a pending job, that is the id. Once it returns, the jobs
// survive a crash.
func (q *Queue) Enqueue(ctx context.Context, reqs ...Request) (ids []int64, err error) {
	return q.EnqueueOnly(ctx, "", reqs...)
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
		if err != nil {
			return err
		}
		if _, err := b.insert(ctx); err != nil {
			return err
		}
		added = 0
		for _, t := range b.locked {
			added += int(t.row.Pending - t.stored.Pending)
		}
		return nil
	})
	if errors.Is(err, errRepeated) {
		return 0, true, nil
	}
	return added, false, err
}

// EnqueueAfter adds no job, and returns 0, while the previous one is pending or
// processing. step shares the transaction either way.
//
// Deprecated: This is wiring for package schedule. Use [Queue.Enqueue] with a unique key.
func (q *Queue) EnqueueAfter(ctx context.Context, previousID int64, req Request, step node.Step) (id int64, err error) {
	err = q.enqueue(ctx, []Request{req}, func(b batch) error {
		id = 0
		busy, err := b.typeOf(b.reqs[0]).isUnfinished(ctx, previousID)
		if err != nil {
			return err
		}
		// The schedule of a former name would double that of the new one.
		renamed := b.types[b.reqs[0].Type].Name != b.reqs[0].Type
		if !busy && !renamed {
			ids, err := b.insert(ctx)
			if err != nil {
				return err
			}
			id = ids[0]
		}
		return step(ctx, b.tx, id)
	})
	return id, err
}

func (t *typeTx) isUnfinished(ctx context.Context, id int64) (bool, error) {
	if _, err := t.GetJobCreatedAt(ctx, id); err != nil {
		return false, ignoreNoRows(err)
	}
	ends, err := t.GetJobEnds(ctx, db.GetJobEndsParams{TypeID: t.row.ID, Ids: []int64{id}})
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
	err := q.write(ctx, b.typeIDs(), func(tx *db.Tx, locked lockedTypes) error {
		b.tx = tx
		b.locked = locked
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
	reqs   []Request
	types  map[string]db.BelfryJobType
	tx     *db.Tx
	locked lockedTypes
}

func (q *Queue) check(ctx context.Context, reqs []Request) (batch, error) {
	return q.checkWithin(ctx, "", reqs)
}

func (q *Queue) checkWithin(ctx context.Context, only naming.Scope, reqs []Request) (batch, error) {
	types, err := q.definedRows(ctx)
	if err != nil {
		return batch{}, err
	}
	b := batch{reqs: make([]Request, len(reqs)), types: typesWithin(only, followRenames(types))}
	for i, req := range reqs {
		req.Type = strings.ToLower(req.Type)
		b.reqs[i], err = req.checked()
		if err != nil {
			return b, req.blame(i, len(reqs), fmt.Errorf("%w: %w", ErrInvalid, err))
		}
		if !b.types[req.Type].Defined || strings.HasPrefix(req.Type, reserved) {
			return b, req.blame(i, len(reqs), b.unknown(req.Type))
		}
		if err := cmp.Or(req.checkFor(b.types[req.Type]), req.checkOrderKeyWithin(only)); err != nil {
			return b, req.blame(i, len(reqs), fmt.Errorf("%w: %w", ErrInvalid, err))
		}
	}
	return b, nil
}

func (b batch) unknown(name string) error {
	var known []string
	for name, row := range b.types {
		if name == row.Name && !strings.HasPrefix(name, reserved) {
			known = append(known, name)
		}
	}
	slices.Sort(known)
	if len(known) == 0 {
		return fmt.Errorf("%w %.200q: none is defined", ErrUnknownType, name)
	}
	return fmt.Errorf("%w %.200q: the types are %.500s", ErrUnknownType, name, strings.Join(known, ", "))
}

func (b batch) typeIDs() map[int64]bool {
	ids := map[int64]bool{}
	for _, req := range b.reqs {
		ids[b.types[req.Type].ID] = true
	}
	return ids
}

func (b batch) typeOf(req Request) *typeTx { return b.locked[b.types[req.Type].ID] }

func (b batch) fingerprint() string {
	hash := sha256.New()
	for _, r := range b.reqs {
		priority := -1
		if r.Priority != nil {
			priority = *r.Priority
		}
		_, _ = fmt.Fprintf(hash, "%q %s %q %d %d %d %d\n",
			r.Type, canonical(r.Payload), r.UniqueKey, priority, r.MaxAttempts, r.ScheduledAt.Unix(), r.Delay)
		// Without a label or an order key the fingerprint is the one that earlier releases stored.
		if r.Label != "" {
			_, _ = fmt.Fprintf(hash, "%q\n", r.Label)
		}
		if r.OrderKey != "" {
			_, _ = fmt.Fprintf(hash, "order %q\n", r.OrderKey)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// insert adds the requests that have no pending twin, and returns an id for each: its own, or its twin's.
func (b batch) insert(ctx context.Context) ([]int64, error) {
	type typedKey struct {
		typeID int64
		key    string
	}
	keys := map[typedKey]*db.BelfryJobKey{}
	added := make([]newJob, 0, len(b.reqs))
	// A request with a key finds its id in keyOf, and one without at indexOf in added.
	keyOf := make([]*db.BelfryJobKey, len(b.reqs))
	indexOf := make([]int, len(b.reqs))
	for i, req := range b.reqs {
		t := b.typeOf(req)
		job := newJob{row: req.row(t.row, b.tx.Now)}
		if len(job.row.UniqueKey) > 0 {
			name := typedKey{t.row.ID, string(job.row.UniqueKey)}
			keyOf[i] = keys[name]
			if keyOf[i] != nil {
				continue
			}
			key, err := t.key(ctx, job.row.UniqueKey)
			if err != nil {
				return nil, err
			}
			keys[name] = &key
			keyOf[i] = &key
			if key.PendingID != 0 {
				continue
			}
			job.key = &key
		}
		indexOf[i] = len(added)
		added = append(added, job)
	}
	if err := b.locked.add(ctx, b.tx, added); err != nil {
		return nil, err
	}
	ids := make([]int64, len(b.reqs))
	for i, key := range keyOf {
		if key != nil {
			ids[i] = key.PendingID
		} else {
			ids[i] = added[indexOf[i]].row.ID
		}
	}
	return ids, nil
}

// newJob is a row to insert, with the state of its unique key if it has one.
type newJob struct {
	row db.BelfryJob
	key *db.BelfryJobKey
}

package job

import (
	"context"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// Own gives access to Belfry's own types, whose names are reserved. Each has a
// worker apart from the node's workers, and their failures cause no notification.
//
// Deprecated: This is wiring for alerts, and of no use to other programs.
type Own struct {
	q       *Queue
	typeIDs map[int64]bool
	rows    map[string]db.BelfryJobType
}

// DefineOwn defines Belfry's own types, in place of those that it defined before.
//
// Deprecated: This is wiring for alerts. Use [Queue.Define].
func DefineOwn(ctx context.Context, q *Queue, types []Type) (*Own, error) {
	ready := map[string]*Type{}
	for _, t := range types {
		ready[t.Name] = new(t.withDefaults())
	}
	if err := q.publish(ctx, ready); err != nil {
		return nil, err
	}
	rows, err := q.definedRows(ctx)
	if err != nil {
		return nil, err
	}
	own := &Own{q: q, typeIDs: map[int64]bool{}, rows: rows}
	for name := range ready {
		own.typeIDs[rows[name].ID] = true
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.own = ready
	signal(q.wakeOwn)
	return own, nil
}

// Enqueue adds the jobs that compose returns, in the transaction that it is given.
func (o *Own) Enqueue(ctx context.Context, compose func(*db.Tx) ([]Request, error)) (ids []int64, err error) {
	err = o.q.write(ctx, o.typeIDs, func(tx *db.Tx, locked lockedTypes) error {
		reqs, err := compose(tx)
		if err != nil {
			return err
		}
		ids, err = batch{reqs: reqs, types: o.rows, tx: tx, locked: locked}.insert(ctx)
		return err
	})
	signal(o.q.wakeOwn)
	return ids, err
}

// Work starts up to limit due jobs, and waits until they are recorded.
func (o *Own) Work(ctx context.Context, limit int) error {
	_, err := o.q.newOwnWorkers().workUpTo(ctx, limit)
	return err
}

func (q *Queue) newOwnWorkers() *workers {
	w := q.newWorkers(len(q.ownTypes()))
	w.retainTypes = func() (map[string]*Type, func()) {
		types := q.ownTypes()
		w.size = max(w.size, len(types)) // a reload may have added some
		return types, func() {}
	}
	w.wake = q.wakeOwn
	return w
}

func (q *Queue) ownTypes() map[string]*Type {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.own
}

func isOwn(name string) bool { return strings.HasPrefix(name, reserved) && name != invalidType }

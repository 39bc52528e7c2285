package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

const handoverBatch = 500

// finishHandovers passes on the turns that could not be passed on when their
// jobs ended, and reports whether it left some because a lock is still taken.
func (q *Queue) finishHandovers(ctx context.Context) (leftSome bool, err error) {
	for after := int64(0); ; {
		ids, err := q.node.DB.ListHandovers(ctx, db.ListHandoversParams{ID: after, Limit: handoverBatch})
		if err != nil {
			return false, fmt.Errorf("look for jobs whose turn has come: %w", err)
		}
		if len(ids) == 0 {
			return leftSome, nil
		}
		finished, err := q.finishSomeHandovers(ctx, ids)
		if errors.Is(err, errTurnsBusy) {
			return true, nil
		}
		if err != nil {
			return false, fmt.Errorf("unblock jobs whose turn has come: %w", err)
		}
		q.wakeUp()
		leftSome = leftSome || finished < len(ids)
		if len(ids) < handoverBatch {
			return leftSome, nil
		}
		after = ids[len(ids)-1]
	}
}

func (q *Queue) finishSomeHandovers(ctx context.Context, ids []int64) (finished int, err error) {
	expected, err := q.node.DB.FirstOfHandovers(ctx, ids)
	if err != nil {
		return 0, err
	}
	// A type that is in steady use is only ever free for those who wait for it.
	typeIDs := map[int64]bool{}
	for _, job := range expected {
		typeIDs[job.TypeID] = true
	}
	err = q.transactOnTurns(ctx, q.lockAvailable(ctx, typeIDs), func(o *turns) error {
		if err := o.lock(ctx); err != nil {
			return err
		}
		first, err := o.tx.FirstOfHandovers(ctx, ids)
		if err != nil {
			return err
		}
		busyTypes, err := o.unblock(ctx, first)
		if err != nil {
			return err
		}
		finished = 0
		for _, id := range ids {
			if busyTypes[first[id].TypeID] {
				continue
			}
			if err := o.tx.Deferred.DeleteHandover(ctx, id); err != nil {
				return err
			}
			finished++
		}
		return nil
	})
	return finished, err
}

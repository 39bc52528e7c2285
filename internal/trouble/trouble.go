// Package trouble remembers which job types and item queues keep failing or have
// a backlog, so that the bell rings once when that begins and once when it ends.
//
// Whoever changes a queue's trouble holds the lock of that job type or item
// queue, and the notification is written in the same transaction.
package trouble

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// State is what is wrong with a queue. It is zero for one that is well.
type State = db.BelfryQueueTrouble

// Read returns a queue's state.
func Read(ctx context.Context, q *db.Queries, queue event.Queue) (State, error) {
	state, err := q.GetQueueTrouble(ctx, db.GetQueueTroubleParams{Kind: string(queue.Of), Name: queue.Name})
	if errors.Is(err, sql.ErrNoRows) {
		return State{Kind: string(queue.Of), Name: queue.Name}, nil
	}
	return state, err
}

// List returns by name the state of each queue of a kind that is not well.
func List(ctx context.Context, q *db.Queries, of event.Work) (map[string]State, error) {
	rows, err := q.ListQueueTroubles(ctx, string(of))
	if err != nil {
		return nil, fmt.Errorf("list the queues in trouble: %w", err)
	}
	states := make(map[string]State, len(rows))
	for _, row := range rows {
		states[row.Name] = row
	}
	return states, nil
}

// ForgetOld removes the streaks of a kind whose last failure was before a time.
func ForgetOld(ctx context.Context, q *db.Queries, of event.Work, before time.Time) error {
	if err := q.DeleteOldQueueTroubles(ctx, db.DeleteOldQueueTroublesParams{Kind: string(of), UpdatedAt: before}); err != nil {
		return fmt.Errorf("remove old streaks of failures: %w", err)
	}
	return nil
}

func save(ctx context.Context, tx *db.Tx, state State) error {
	if state.Failures == 0 && state.BacklogSince == nil {
		return tx.DeleteQueueTrouble(ctx, db.DeleteQueueTroubleParams{Kind: state.Kind, Name: state.Name})
	}
	state.UpdatedAt = tx.Now
	return tx.SaveQueueTrouble(ctx, db.SaveQueueTroubleParams(state))
}

package failure

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// RetryRequest is what package task asks of [Book.AddToRetry].
//
// Deprecated: This is wiring for package task. Use Runner.Tasks.Retry.
type RetryRequest struct {
	// Key is the same for all the calls that make up one request.
	Key string
	Who string
	// TaskQueues are the queues for which a run can be started.
	TaskQueues []string
}

// AddToRetry notes the matching items for a retry, and counts them. Their records
// do not change until a run has tried them, so a retry that is cancelled leaves
// no trace. An item of any other queue than a task's is made due instead.
//
// Deprecated: This is wiring for package task. Use Runner.Tasks.Retry, which also starts the runs.
func (b *Book) AddToRetry(ctx context.Context, f Filter, req RetryRequest) (int, error) {
	rows, err := b.change(ctx, f, func(tx *queueTx, row db.BelfryFailure) error {
		if !slices.Contains(req.TaskQueues, row.Queue) {
			return tx.makeDue(ctx, row)
		}
		retryID, err := b.openRetry(ctx, tx, req, row)
		if err != nil {
			return err
		}
		// An item is in one retry at a time, so asking twice does not run it twice.
		return tx.SaveRetryItem(ctx, db.SaveRetryItemParams{FailureID: row.ID, RetryID: retryID})
	})
	return len(rows), err
}

// openRetry finds or adds the request's retry for the date and params that row last failed under.
func (b *Book) openRetry(ctx context.Context, tx *queueTx, req RetryRequest, row db.BelfryFailure) (int64, error) {
	key := db.FindOpenRetryParams{RequestKey: req.Key, Queue: row.Queue, RunDate: row.RunDate, RunParams: row.RunParams}
	if id, ok := tx.openRetries[key]; ok {
		return id, nil
	}
	id, err := tx.FindOpenRetry(ctx, key)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, err
	}
	// The update keeps other nodes from starting the retry before this transaction ends.
	nodeID := b.node.Membership().ID
	found, err := tx.TouchOpenRetry(ctx, db.TouchOpenRetryParams{ID: id, RequestKey: req.Key, NodeID: nodeID, UpdatedAt: tx.Now})
	if err != nil {
		return 0, err
	}
	if found == 0 {
		id, err = tx.InsertRetry(ctx, db.InsertRetryParams{
			Queue: row.Queue, RunDate: row.RunDate, RunParams: row.RunParams,
			Who: req.Who, RequestKey: req.Key, NodeID: nodeID, CreatedAt: tx.Now, UpdatedAt: tx.Now,
		})
	}
	tx.openRetries[key] = id
	return id, err
}

// InRetry returns those of the records' ids that a retry has yet to try.
//
// Deprecated: This is wiring for the dashboard. Use Runner.Tasks.WaitingRetries.
func (b *Book) InRetry(ctx context.Context, ids []int64) ([]int64, error) {
	found, err := b.node.DB.ListItemsInRetries(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("find the items in retries: %w", err)
	}
	return found, nil
}

// retryOf returns the id of the retry that has yet to try a record, or 0.
func retryOf(ctx context.Context, queries *db.Queries, recordID int64) (int64, error) {
	id, err := queries.GetRetryOfItem(ctx, recordID)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return id, err
}

// retriedState is the state that a person's retry gives a record: it lifts Permanent and Dismissed.
func retriedState(row db.BelfryFailure) State {
	if strings.Contains(row.HasRung, string(Exhausted)) {
		return Exhausted
	}
	return Waiting
}

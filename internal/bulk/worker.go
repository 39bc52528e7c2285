package bulk

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/changehook"
)

// errTaken says that another node has taken the action, because this one seemed dead.
var errTaken = errors.New("another node has taken the action over")

// worker takes one action to its end.
type worker struct {
	*Actions
	id, nodeID int64
	stop       <-chan struct{}
	// lastBatch is the number of the last batch that this worker has finished.
	lastBatch int64
}

// run returns ErrLeft if the action goes on without this node. Any other error has ended it.
func (w *worker) run(ctx context.Context) (Result, error) {
	result, err := w.finish(ctx)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, errTaken):
		return Result{}, ErrLeft
	case w.isStopping(w.stop):
		w.release(ctx)
		return Result{}, ErrLeft
	}
	action, endErr := w.end(ctx, func(p *Progress) { p.Stopped = true })
	w.node.Log.Error("a bulk action stopped", "id", w.id, "error", w.node.Secrets.Scrub(errors.Join(err, endErr).Error()))
	return Result{Action: action}, err
}

// finish outlasts a database that goes away. Each step is safe to repeat.
func (w *worker) finish(ctx context.Context) (result Result, err error) {
	for more := true; more; {
		err := db.Persist(w.closing, func() (err error) {
			more, err = w.nextBatch(ctx)
			return err
		})
		if err != nil {
			return result, err
		}
	}
	err = db.Persist(w.closing, func() error {
		action, err := w.Get(ctx, w.id)
		if err != nil || action.Verb != RetryItems || action.Changed == 0 {
			return err
		}
		result.Tickets, err = w.tasks.StartRetries(ctx, retryKey(action))
		return err
	})
	if err != nil {
		return result, err
	}
	err = db.Persist(w.closing, func() (err error) {
		result.Action, err = w.end(ctx, func(p *Progress) { p.Runs = len(result.Tickets) })
		return err
	})
	return result, err
}

// nextBatch reports false if no batch was left.
func (w *worker) nextBatch(ctx context.Context) (bool, error) {
	row, err := w.node.DB.GetNextBulkBatch(ctx, db.GetNextBulkBatchParams{ActionID: w.id, Number: w.lastBatch})
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read a batch: %w", err)
	}
	// The first batch is always taken, so a small action ends even while its node shuts down.
	if w.lastBatch > 0 && w.isStopping(w.stop) {
		return false, ErrLeft
	}
	var ids []int64
	if err := json.Unmarshal(row.Ids, &ids); err != nil {
		return false, fmt.Errorf("read batch %d: %w", row.Number, err)
	}
	if err := w.change(ctx, row.Status, slices.Clone(ids)); err != nil {
		return false, err
	}
	err = w.node.DB.Tx(ctx, func(tx *db.Tx) error {
		action, err := w.lock(ctx, tx)
		if err != nil {
			return err
		}
		deleted, err := tx.DeleteBulkBatch(ctx, db.DeleteBulkBatchParams{ActionID: w.id, Number: row.Number})
		if err != nil || deleted == 0 {
			return err
		}
		action.Met += len(ids)
		return save(ctx, tx, action)
	})
	if err != nil {
		return false, fmt.Errorf("finish batch %d: %w", row.Number, err)
	}
	w.lastBatch = row.Number
	return true, nil
}

// change applies the action to those of the records that it has not changed yet.
func (w *worker) change(ctx context.Context, status string, ids []int64) error {
	action, err := w.Get(ctx, w.id)
	if err != nil {
		return err
	}
	changed, err := w.audit.Changed(ctx, action.entryID, ids)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return slices.Contains(changed, id) })
	ctx = changehook.With(ctx, w.record)
	if action.Verb.OnItems() {
		return w.changeItems(ctx, action, status, ids)
	}
	return w.changeJobs(ctx, action.Request, status, ids)
}

// record runs in the transaction that changes records. The first one makes the audit entry.
func (w *worker) record(ctx context.Context, tx *db.Tx, changes []changehook.Change) error {
	action, err := w.lock(ctx, tx)
	if err != nil {
		return err
	}
	records := action.add(changes)
	details := audit.Details{Records: action.Records()}
	if action.entryID == 0 {
		change := audit.Change{Who: action.Who, Action: string(action.Verb), Target: action.Filter.Group, Details: details}
		if action.entryID, err = w.audit.Insert(ctx, tx, change); err != nil {
			return err
		}
	}
	if err := w.audit.Update(ctx, tx, action.entryID, details, records); err != nil {
		return err
	}
	return save(ctx, tx, action)
}

func (w *worker) end(ctx context.Context, note func(*Progress)) (action Action, err error) {
	err = w.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if action, err = w.lock(ctx, tx); err != nil {
			return err
		}
		action.State = Ended
		note(&action.Progress)
		if err := save(ctx, tx, action); err != nil || action.entryID == 0 {
			return err
		}
		return w.audit.Update(ctx, tx, action.entryID, audit.Details{Records: action.Records()}, nil)
	})
	return action, err
}

// release lets another node go on at once. If it fails, they wait until this one has left or is dead.
func (w *worker) release(ctx context.Context) {
	params := db.HandOverBulkActionParams{ID: w.id, FromNodeID: w.nodeID, UpdatedAt: w.node.DB.Now()}
	if _, err := w.node.DB.HandOverBulkAction(ctx, params); err != nil {
		w.node.Log.Warn("a bulk action could not be handed over", "id", w.id, "error", err)
	}
}

// lock reads the action, which stays this node's until tx ends.
func (w *worker) lock(ctx context.Context, tx *db.Tx) (Action, error) {
	params := db.HandOverBulkActionParams{ID: w.id, FromNodeID: w.nodeID, ToNodeID: w.nodeID, UpdatedAt: tx.Now}
	found, err := tx.HandOverBulkAction(ctx, params)
	if err != nil {
		return Action{}, err
	}
	if found == 0 {
		return Action{}, errTaken
	}
	row, err := tx.GetBulkAction(ctx, w.id)
	if err != nil {
		return Action{}, err
	}
	return actionOf(row)
}

func save(ctx context.Context, tx *db.Tx, action Action) error {
	progress, err := json.Marshal(action.Progress)
	if err != nil {
		return err
	}
	return tx.SaveBulkAction(ctx, db.SaveBulkActionParams{
		ID: action.ID, State: string(action.State), Progress: progress, EntryID: action.entryID,
	})
}

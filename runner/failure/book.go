// Package failure parks the rows of an application that failed, so that they
// back off and the rows behind them get their turn.
//
// A task with items does this by itself. An application that keeps its own
// loop uses a Pass.
package failure

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// State says how a parked item goes on.
type State string

// The states.
const (
	// Waiting is tried again after its delay.
	Waiting State = "waiting"
	// Exhausted has failed too often in a row, and is still tried after the longest delay.
	Exhausted State = "exhausted"
	// Permanent is left out until a person acts.
	Permanent State = "permanent"
	// Dismissed is left out and asks for no attention.
	Dismissed State = "dismissed"
)

// maxItemID is the longest item id, in bytes.
const maxItemID = 191

// ErrNotFound says that the item is not parked, or no longer.
var ErrNotFound = errors.New("no such parked item")

// Item is the record of a parked item.
type Item struct {
	ID        int64  `json:"id"`
	Queue     string `json:"queue"`
	ItemID    string `json:"item_id"`
	State     State  `json:"state"`
	Attempts  int    `json:"attempts"`
	Code      string `json:"code"`
	LastError string `json:"last_error"`
	// Cause is shared by errors that differ only in ids and numbers.
	Cause         string     `json:"cause"`
	FirstFailedAt time.Time  `json:"first_failed_at"`
	UpdatedAt     time.Time  `json:"updated_at"`
	NextAttemptAt *time.Time `json:"next_attempt_at"`
	Origin
}

// Origin is the run in which an item was last tried.
type Origin struct {
	RunID  int64             `json:"run_id,omitempty"`
	Date   string            `json:"date,omitempty"`
	Params map[string]string `json:"-"`
}

// Book holds the parked items of every queue.
type Book struct{ node *node.Node }

// New makes a node's Book.
//
// Deprecated: It is wiring, not API. Use Runner.Failures.
func New(n *node.Node) *Book {
	b := &Book{n}
	n.AddUpkeep(node.Upkeep{Recover: b.recover, Clean: b.forgetOldStreaks})
	n.AddUpkeep(node.Upkeep{Clean: b.removeOldAttempts})
	return b
}

// Get returns one record by its id.
func (b *Book) Get(ctx context.Context, id int64) (Item, error) {
	row, err := b.node.DB.GetFailure(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return Item{}, ErrNotFound
	}
	if err != nil {
		return Item{}, fmt.Errorf("read parked item %d: %w", id, err)
	}
	return itemOf(row), nil
}

func itemOf(row db.BelfryFailure) Item {
	item := Item{
		ID: row.ID, Queue: row.Queue, ItemID: string(row.ItemID), State: State(row.State), Attempts: int(row.Attempts),
		Code: row.Code, LastError: row.LastError, Cause: row.Cause,
		FirstFailedAt: row.FirstFailedAt, UpdatedAt: row.UpdatedAt, NextAttemptAt: row.NextAttemptAt,
		Origin: Origin{RunID: row.RunID, Date: row.RunDate},
	}
	// Only Pass writes the column, and always valid JSON.
	_ = json.Unmarshal([]byte(row.RunParams), &item.Params)
	return item
}

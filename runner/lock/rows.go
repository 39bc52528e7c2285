package lock

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
)

var (
	// ErrNotFound says that nobody holds the lock.
	ErrNotFound = errors.New("nobody holds that lock")
	// ErrLive refuses to release a lock whose holder is alive.
	ErrLive = errors.New("the lock's holder is alive: cancel its run instead")
	// ErrRetaken refuses to release a lock that has been taken again since it was listed.
	ErrRetaken = errors.New("that lock has been taken again since, so nothing was changed")
)

// Row shows a lock that is held.
type Row struct {
	Name   string `json:"name"`
	Holder string `json:"holder"`
	Task   string `json:"task,omitempty"`
	Node   string `json:"node"`
	// RunID is the holder's run, once it has started.
	RunID     int64     `json:"run_id,omitempty"`
	Since     time.Time `json:"since"`
	ExpiresAt time.Time `json:"expires_at"`
	// Live is false when only the row is left, as after a crash.
	Live bool `json:"live"`
}

func rowOf(row db.BelfryLock, live bool) Row {
	return Row{
		Name: row.Name, Holder: row.Holder, Task: row.Task, Node: row.NodeName,
		Since: row.AcquiredAt, ExpiresAt: row.ExpiresAt, Live: live,
	}
}

// List returns the locks that have a row, by name.
func (k *Keeper) List(ctx context.Context) ([]Row, error) {
	stored, err := k.node.DB.ListLocks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list locks: %w", err)
	}
	runs, err := k.node.DB.ListRunsByStatus(ctx, db.ListRunsByStatusParams{
		Status: "running", ID: math.MaxInt64, Limit: math.MaxInt32,
	})
	if err != nil {
		return nil, fmt.Errorf("list the runs that hold locks: %w", err)
	}
	rows := make([]Row, len(stored))
	for i, row := range stored {
		live, err := k.isLive(ctx, row)
		if err != nil {
			return nil, err
		}
		rows[i] = rowOf(row, live)
		for _, run := range runs {
			if run.Task == row.Task && run.NodeID == row.NodeID {
				rows[i].RunID = run.ID
			}
		}
	}
	return rows, nil
}

// IsHeld reports whether Acquire would be refused now.
func (k *Keeper) IsHeld(ctx context.Context, name string) (bool, error) {
	name = strings.ToLower(name)
	row, err := k.node.DB.GetLock(ctx, name)
	if err != nil && !errors.Is(err, sql.ErrNoRows) && !db.IsMissing(err) {
		return false, fmt.Errorf("read the lock %s: %w", name, err)
	}
	if row.ExpiresAt.After(k.node.DB.Now()) {
		return true, nil
	}
	return k.isLive(ctx, db.BelfryLock{Name: name})
}

// ReleaseStale deletes the row of a lock that has no live holder.
func (k *Keeper) ReleaseStale(ctx context.Context, name string) error {
	return k.ReleaseStaleSince(ctx, name, time.Time{})
}

// ReleaseStaleSince is ReleaseStale only for the holder whose Row has this Since. The zero time means any.
func (k *Keeper) ReleaseStaleSince(ctx context.Context, name string, since time.Time) error {
	row, err := k.node.DB.GetLock(ctx, strings.ToLower(name))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	if err != nil {
		return fmt.Errorf("read the lock %s: %w", name, err)
	}
	live, err := k.isLive(ctx, row)
	if err != nil {
		return err
	}
	if live {
		return ErrLive
	}
	if !since.IsZero() && !since.Equal(row.AcquiredAt) {
		return ErrRetaken
	}
	return k.deleteRow(ctx, row.Name, row.Token)
}

// recover deletes the rows of dead nodes, and those that this one failed to
// release.
func (k *Keeper) recover(ctx context.Context) error {
	rows, err := k.node.DB.ListLocksWithNodes(ctx)
	if err != nil {
		return fmt.Errorf("list locks: %w", err)
	}
	for _, r := range rows {
		row := r.BelfryLock
		if !r.LiveNode.Valid || row.NodeID == k.node.Membership().ID && !k.holds(row) {
			if err := k.deleteRow(ctx, row.Name, row.Token); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *Keeper) deleteRow(ctx context.Context, name, token string) error {
	if _, err := k.node.DB.DeleteLock(ctx, db.DeleteLockParams{Name: name, Token: token}); err != nil {
		return fmt.Errorf("release the lock %s: %w", name, err)
	}
	return nil
}

func (k *Keeper) isLive(ctx context.Context, row db.BelfryLock) (bool, error) {
	if row.Token != "" && k.holds(row) {
		return true, nil
	}
	live, err := k.node.DB.LockIsLive(ctx, row.Name)
	if err != nil && !db.IsMissing(err) {
		return false, fmt.Errorf("test the lock %s: %w", row.Name, err)
	}
	return live, nil
}

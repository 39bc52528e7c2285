package holdstate

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Follower is what one process knows of the row. It is safe for concurrent use.
type Follower struct {
	db          *db.DB
	environment atomic.Pointer[string]
	// AtEnd is called once for the end of each hold, before any reader is told that it has ended. It must not block.
	AtEnd func()

	mu   sync.Mutex
	last State
	// ended is when the latest hold that AtEnd was called for began.
	ended time.Time
}

// NewFollower returns a Follower that has read nothing yet.
func NewFollower(database *db.DB) *Follower {
	f := &Follower{db: database, AtEnd: func() {}}
	f.environment.Store(new(""))
	return f
}

// Last is the row as this process last saw it. It is a hint, and never a reason to start work.
func (f *Follower) Last() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last
}

// Read reads the row, through q.
func (f *Follower) Read(ctx context.Context, q *db.Queries) (State, error) {
	state, err := Read(ctx, q)
	if err == nil {
		f.remember(state)
	}
	return state, err
}

// ReadRevision is Read for a caller that has just read the row's revision. It needs no statement if that is not new.
func (f *Follower) ReadRevision(ctx context.Context, q *db.Queries, revision int64) (State, error) {
	if last := f.Last(); last.Revision == revision {
		return last, nil
	}
	return f.Read(ctx, q)
}

// Change is the function of that name, for this process's database.
func (f *Follower) Change(ctx context.Context, edit func(s *State, now time.Time)) (State, error) {
	state, err := Change(ctx, f.db, edit)
	if err == nil {
		f.remember(state)
	}
	return state, err
}

// Refresh reads the row, and records the expiry of a hold.
func (f *Follower) Refresh(ctx context.Context) (State, error) {
	state, err := f.Read(ctx, f.db.Queries)
	if err != nil || !state.HasExpired(f.db.Now()) {
		return state, err
	}
	return f.Change(ctx, func(*State, time.Time) {})
}

// IsHeld is state.IsHeld for whoever is about to start work: if the hold has ended, AtEnd has been called.
func (f *Follower) IsHeld(state State, now time.Time) bool {
	if state.IsHeld(now) {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if state.HeldSince != nil && !state.HeldSince.Equal(f.ended) {
		f.ended = *state.HeldSince
		f.AtEnd()
	}
	return false
}

// Stops reports whether state keeps this process from starting work, by a hold or by its environment.
func (f *Follower) Stops(state State, now time.Time) bool {
	return f.IsHeld(state, now) || f.CheckEnvironment(state) != nil
}

func (f *Follower) remember(state State) {
	f.IsHeld(state, f.db.Now())
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last = state
}

package holdstate

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrEnvironment says that the database belongs to another environment than this process.
var ErrEnvironment = errors.New("wrong environment")

// CheckEnvironment returns ErrEnvironment if the database has an environment, and it is not name.
func (s State) CheckEnvironment(name string) error {
	if s.Environment == "" || s.Environment == name {
		return nil
	}
	own := "none"
	if name != "" {
		own = fmt.Sprintf("%q", name)
	}
	return fmt.Errorf("%w: the database belongs to %q, and this process has %s; "+
		"correct `database` or `environment`, or run `belfry adopt` if the database is a copy",
		ErrEnvironment, s.Environment, own)
}

// UseEnvironment makes name the environment of this process, and of a database that has none yet.
// If the database has another, nothing changes.
func (f *Follower) UseEnvironment(ctx context.Context, name string) error {
	state, err := f.Read(ctx, f.db.Queries)
	if err == nil && state.Environment == "" && name != "" {
		state, err = f.Change(ctx, func(s *State, _ time.Time) {
			if s.Environment == "" {
				s.Environment = name
			}
		})
	}
	if err != nil {
		return err
	}
	if err := state.CheckEnvironment(name); err != nil {
		return err
	}
	f.environment.Store(&name)
	return nil
}

// CheckEnvironment returns ErrEnvironment if state is that of another environment's database.
func (f *Follower) CheckEnvironment(state State) error {
	return state.CheckEnvironment(*f.environment.Load())
}

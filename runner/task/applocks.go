package task

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/runner/lock"
)

// appLockTimeout keeps a source that does not answer from holding up a page.
const appLockTimeout = 3 * time.Second

// AppLockState is how an app_lock stands on its source.
type AppLockState struct {
	Source string `json:"source"`
	Name   string `json:"name"`
	// Tasks are those that take it, by name.
	Tasks []string `json:"tasks"`
	// Connection is the id of the connection that holds it on the source's server, or 0.
	Connection int64 `json:"connection"`
	// Error says why the source could not be asked.
	Error string `json:"error"`
}

// AppLocks asks the sources about the app_lock of every task, held or not.
func (s *Set) AppLocks(ctx context.Context) []AppLockState {
	states := []AppLockState{}
	var locks []*lock.AppLock
	for _, t := range s.All() {
		if t.AppLock == nil {
			continue
		}
		state := AppLockState{Source: t.AppLock.Source.Name(), Name: t.AppLock.Name}
		i := slices.IndexFunc(states, func(o AppLockState) bool { return o.Source == state.Source && o.Name == state.Name })
		if i < 0 {
			i = len(states)
			states = append(states, state)
			locks = append(locks, t.AppLock)
		}
		states[i].Tasks = append(states[i].Tasks, t.Name)
	}

	ctx, cancel := context.WithTimeout(ctx, appLockTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for i, appLock := range locks {
		asking.Go(func() {
			connection, err := appLock.UsedBy(ctx)
			states[i].Connection = connection
			if err != nil {
				states[i].Error = s.node.Secrets.Summary(err.Error(), maxMessage)
			}
		})
	}
	asking.Wait()
	return states
}

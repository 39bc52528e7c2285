package schedule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/passedover"
	"github.com/belfry-cron/belfry/runner/task"
)

// follower is a task with After, and the dates for which it may start now, oldest first.
type follower struct {
	name    string
	retries []time.Duration
	dates   []chain.Date
}

// serveChains starts the tasks whose predecessors have finished a date, until ctx ends.
func (s *Scheduler) serveChains(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var busy sync.Map
	wake := make(chan struct{}, 1)
	for failing := false; ; {
		followers, err := s.dueFollowers(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.node.Log.Error("following chains failed", "error", err)
		}
		failing = err != nil
		for _, f := range followers {
			if _, taken := busy.LoadOrStore(f.name, true); taken {
				continue
			}
			running.Go(func() {
				_, taken, err := s.follow(ctx, f)
				if err != nil && ctx.Err() == nil {
					s.node.Log.Error("a task of a chain did not start, and stays due", "task", f.name, "error", err)
					sleep(ctx, errorPause, nil)
				}
				busy.Delete(f.name)
				if taken > 0 {
					signal(wake)
				}
			})
		}
		if !sleep(ctx, pollInterval, wake) {
			return
		}
	}
}

// tickChains follows the chains as far as they go, and counts the runs. It asks for a task's date once.
func (s *Scheduler) tickChains(ctx context.Context) (runs int, err error) {
	type taskDate struct{ task, date string }
	asked := map[taskDate]bool{}
	for {
		followers, listErr := s.dueFollowers(ctx)
		err = errors.Join(err, listErr)
		for i, f := range followers {
			followers[i].dates = slices.DeleteFunc(f.dates, func(d chain.Date) bool {
				return asked[taskDate{d.Task, d.BusinessDate}]
			})
		}
		before := len(asked)
		var mu sync.Mutex
		var running sync.WaitGroup
		for _, f := range followers {
			running.Go(func() {
				started, taken, followErr := s.follow(ctx, f)
				mu.Lock()
				defer mu.Unlock()
				runs += started
				err = errors.Join(err, followErr)
				for _, d := range f.dates[:taken] {
					asked[taskDate{d.Task, d.BusinessDate}] = true
				}
			})
		}
		running.Wait()
		if err != nil || len(asked) == before {
			return runs, err
		}
	}
}

// follow runs a task's dates in turn, until one has to wait. It counts the runs that
// it started, and the dates that are dealt with, also by a skip or by another node.
func (s *Scheduler) follow(ctx context.Context, f follower) (started, taken int, _ error) {
	for _, d := range f.dates {
		req := task.Request{Task: f.name, Trigger: task.After, Date: d.BusinessDate}
		if d.IsRetry() {
			req.Who = fmt.Sprintf("retry %d of %d", d.Retries, max(len(f.retries), int(d.Retries)))
		}
		due := node.Due{At: *d.DueAt, Step: d.Take(f.retries), Restore: d.Restore, Retries: int(d.Retries)}
		ticket, err := s.tasks.StartDue(ctx, req, due)
		if err != nil {
			return started, taken, err
		}
		if run, err := ticket.Started(ctx); err == nil && run.Status == task.Running {
			started++
		}
		switch _, err := ticket.Wait(ctx); {
		case errors.Is(err, node.ErrStaysDue):
			return started, taken, nil
		case errors.Is(err, node.ErrNotDue):
			// The rest of the list is as old as this date.
			return started, taken + 1, nil
		case err != nil:
			return started, taken, fmt.Errorf("start %s for %s: %w", f.name, d.BusinessDate, err)
		}
		taken++
	}
	return started, taken, nil
}

// dueFollowers costs a process with no chain no statement, once its links are published.
func (s *Scheduler) dueFollowers(ctx context.Context) (followers []follower, err error) {
	tasks := s.tasks.All()
	if err := s.publishLinks(ctx, tasks); err != nil {
		return nil, err
	}
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return len(t.After) == 0 || !s.tasks.RunsHere(t.Name) })
	if len(tasks) == 0 {
		return nil, nil
	}
	due, err := chain.ListDue(ctx, s.node.DB.Queries, s.node.DB.Now())
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		if len(due[t.Name]) == 0 {
			continue
		}
		f, timeErr := s.withSchedule(ctx, t, due[t.Name])
		if timeErr != nil {
			err = errors.Join(err, fmt.Errorf("apply the schedule of %s: %w", t.Name, timeErr))
		} else if len(f.dates) > 0 {
			followers = append(followers, f)
		}
	}
	return followers, err
}

// publishLinks puts this process's links in force when they are new to it, as publish does with timings.
func (s *Scheduler) publishLinks(ctx context.Context, tasks []task.Task) error {
	g := chain.Graph{}
	for _, t := range tasks {
		g[t.Name] = t.After
	}
	s.defining.Lock()
	defer s.defining.Unlock()
	if maps.EqualFunc(g, s.links, slices.Equal) {
		return nil
	}
	if err := chain.Publish(ctx, s.node.DB, g); err != nil {
		return err
	}
	s.links = g
	return nil
}

// passOver drops a due date with no run. A dated task lists it as left if its schedule called for it.
func (s *Scheduler) passOver(ctx context.Context, t task.Task, d chain.Date, calledFor bool) error {
	err := s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := d.Take(nil)(ctx, tx, 0); err != nil || !calledFor || !t.IsDated() {
			return err
		}
		return passedover.Record(ctx, tx, passedOverDays(t, d.BusinessDate))
	})
	if errors.Is(err, node.ErrNotDue) {
		return nil
	}
	return err
}

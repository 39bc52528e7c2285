package schedule

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// Scheduler is the schedules that this process fires.
type Scheduler struct {
	node     *node.Node
	tasks    *task.Set
	jobs     *job.Queue
	location *time.Location
	// wake makes Serve read the schedules again at once.
	wake chan struct{}

	// defining makes changes to the definitions take turns, and guards the fields below.
	defining sync.Mutex
	// unpublished has the definitions whose timing is not stored yet.
	unpublished map[key]Schedule
	// fires is set once this process has looked for due times. One that never
	// does, such as a single run from the command line, changes no timing.
	fires bool
	// links are those that this process last published.
	links chain.Graph

	// healthy is true if the last look at the schedules went well.
	healthy atomic.Bool

	mu        sync.Mutex
	schedules map[key]Schedule
}

// New makes a node's scheduler.
//
// Deprecated: It is wiring, not API. Use Runner.Schedules.
func New(n *node.Node, tasks *task.Set, jobs *job.Queue, location *time.Location) *Scheduler {
	return &Scheduler{
		node: n, tasks: tasks, jobs: jobs, location: location,
		wake: make(chan struct{}, 1), unpublished: map[key]Schedule{}, schedules: map[key]Schedule{},
	}
}

// Define adds schedules, in place of any for the same tasks and job types,
// which must be defined first. After an error none is added.
func (s *Scheduler) Define(ctx context.Context, schedules ...Schedule) error {
	return s.define(ctx, schedules, false)
}

// Replace makes these the only schedules. The state of one that is left out stays in the database.
func (s *Scheduler) Replace(ctx context.Context, schedules []Schedule) error {
	return s.define(ctx, schedules, true)
}

func (s *Scheduler) define(ctx context.Context, schedules []Schedule, replace bool) error {
	ready := map[key]Schedule{}
	for _, given := range schedules {
		schedule, err := s.complete(given)
		if err != nil {
			return err
		}
		if _, twice := ready[schedule.key()]; twice {
			return fmt.Errorf("the schedule of %s is defined twice", schedule.Name)
		}
		ready[schedule.key()] = schedule
	}
	s.defining.Lock()
	defer s.defining.Unlock()
	if err := s.register(ctx, ready); err != nil {
		return err
	}
	if replace {
		clear(s.unpublished)
	}
	if !s.fires {
		maps.Copy(s.unpublished, ready)
	} else if err := s.publish(ctx, ready); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if replace {
		clear(s.schedules)
	}
	// A task has a schedule or an expectation, never both.
	maps.DeleteFunc(s.schedules, func(_ key, old Schedule) bool {
		old.Expect = !old.Expect
		return old.Kind == Task && ready[old.key()].Name != ""
	})
	maps.Copy(s.schedules, ready)
	s.wakeUp()
	return nil
}

// complete checks a schedule and fills in what it left out.
func (s *Scheduler) complete(schedule Schedule) (Schedule, error) {
	if err := schedule.Validate(); err != nil {
		return schedule, err
	}
	schedule.Name = strings.ToLower(schedule.Name)
	if schedule.Kind == Job {
		schedule.CatchUp = cmp.Or(schedule.CatchUp, Once)
		if _, ok := s.jobs.Type(schedule.Name); !ok {
			return schedule, fmt.Errorf("cannot schedule %.200q: %w", schedule.Name, job.ErrUnknownType)
		}
		schedule.Location = cmp.Or(schedule.Location, s.location)
		schedule.MaxAttempts = cmp.Or(schedule.MaxAttempts, defaultMaxAttempts)
		return schedule, nil
	}
	t, ok := s.tasks.Get(schedule.Name)
	if !ok {
		return schedule, fmt.Errorf("cannot schedule %.200q: %w", schedule.Name, task.ErrUnknown)
	}
	schedule.Location = cmp.Or(schedule.Location, t.Location)
	schedule.Grace = cmp.Or(schedule.Grace, defaultGrace)
	if schedule.Expect {
		return schedule, nil
	}
	if err := t.CheckDefaults(); err != nil {
		return schedule, fmt.Errorf("cannot schedule %s: %w", t.Name, err)
	}
	if t.OncePerDate != "" {
		schedule.CatchUp = cmp.Or(schedule.CatchUp, Dates)
	}
	schedule.CatchUp = cmp.Or(schedule.CatchUp, Once)
	return schedule, nil
}

// register gives a row to each schedule that is seen for the first time.
func (s *Scheduler) register(ctx context.Context, schedules map[key]Schedule) error {
	rows, err := s.node.DB.ListSchedules(ctx)
	if err != nil {
		return fmt.Errorf("list schedules: %w", err)
	}
	unseen := maps.Clone(schedules)
	for _, row := range rows {
		delete(unseen, keyOf(row))
	}
	now := s.node.DB.Now()
	for _, schedule := range unseen {
		err := s.node.DB.InsertSchedule(ctx, db.InsertScheduleParams{
			Kind: string(schedule.key().kind), Name: schedule.Name,
			Timing: schedule.timing(), Since: now, NextAt: schedule.next(now),
		})
		if err != nil && !db.IsDuplicate(err) {
			return fmt.Errorf("register the schedule of %s: %w", schedule.Name, err)
		}
	}
	return nil
}

// Get finds a schedule as this process defined it, with its defaults filled in.
func (s *Scheduler) Get(kind Kind, name string) (Schedule, bool) {
	schedule, ok := s.lookUp(key{kind, strings.ToLower(name)})
	if !ok && kind == Task {
		return s.lookUp(key{expectation, strings.ToLower(name)})
	}
	return schedule, ok
}

func (s *Scheduler) lookUp(k key) (Schedule, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	schedule, ok := s.schedules[k]
	return schedule, ok
}

// findFired is Find for a schedule that Belfry fires.
func (s *Scheduler) findFired(ctx context.Context, kind Kind, name string) (Schedule, error) {
	schedule, err := s.Find(ctx, kind, name)
	if schedule.Expect {
		return schedule, notFound(kind, name)
	}
	return schedule, err
}

func (s *Scheduler) wakeUp() { signal(s.wake) }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

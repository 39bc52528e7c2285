package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// seed is how many runs, jobs or parked items Belfry itself makes. The others are copies.
const seed = 1000

// Names of tasks, job types and queues. What is rare is never copied, so its
// rows lie behind all others, where only a fitting index finds them quickly.
const (
	mainType   = "nothing"
	pausedType = "paused"
	mainQueue  = "orders"
	rare       = "rare"
)

// A shop is a node on a database of its own, which it can fill.
type shop struct {
	*runner.Runner
	address string
	pool    *sql.DB
	drop    func() error
}

func openShop(ctx context.Context, s settings, e engine) (*shop, error) {
	address, drop, err := e.create(ctx, s)
	if err != nil {
		return nil, err
	}
	// Its failures are made on purpose, and not worth a line each.
	r, err := openRunner(ctx, runner.Options{Database: address, Workers: 100, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, errors.Join(err, drop())
	}
	pool, err := openPool(address)
	if err != nil {
		return nil, errors.Join(err, r.Close(), drop())
	}
	return &shop{r, address, pool, drop}, nil
}

// close adds its errors to *err.
func (s *shop) close(err *error) { *err = errors.Join(*err, s.pool.Close(), s.Close(), s.drop()) }

var sometimesFailing = action.Func(func(_ context.Context, in action.Input) error {
	if id := in.RunID + in.JobID; id%7 == 0 || in.Task == rare {
		return action.Permanent(fmt.Errorf("the gateway refused order %d", id))
	}
	return nil
})

// fillRuns makes so many thousands of runs of ten tasks. One in seven has failed.
// startedAt is the SQL for a copy's start time.
func (s *shop) fillRuns(ctx context.Context, thousands int, startedAt string) error {
	names := []string{rare}
	for i := range seed {
		names = append(names, fmt.Sprint("task", i%10))
	}
	for _, name := range names[:11] {
		if err := s.Tasks.Define(ctx, task.Task{Name: name, Action: sometimesFailing}); err != nil {
			return err
		}
	}
	for _, name := range names {
		if _, err := s.Tasks.Run(ctx, task.Request{Task: name}); err != nil {
			return err
		}
	}
	return s.copyRows(ctx, thousands, "belfry_runs", "id > 1", columns{"id": shifted("id"), "started_at": startedAt})
}

// fillJobs makes so many thousands of jobs. A third has ended, a third is of a
// paused type, and a third is due tomorrow at priorities above, at and below the default.
func (s *shop) fillJobs(ctx context.Context, thousands int) error {
	requests := []job.Request{{Type: rare, UniqueKey: rare}}
	for i := range seed {
		requests = append(requests, []job.Request{
			{Type: mainType},
			{Type: pausedType},
			{Type: mainType, Delay: 24 * time.Hour, Priority: new(i / 3 % 3 * 100)},
		}[i%3])
	}
	for _, name := range []string{rare, mainType, pausedType} {
		if err := s.Jobs.Define(ctx, job.Type{Name: name, Action: sometimesFailing}); err != nil {
			return err
		}
	}
	if err := s.Jobs.SetPaused(ctx, pausedType, true); err != nil {
		return err
	}
	if _, err := s.Jobs.Enqueue(ctx, requests...); err != nil {
		return err
	}
	if _, err := s.Jobs.Work(ctx, len(requests)); err != nil {
		return err
	}
	idColumns := map[string]string{
		"belfry_jobs": "id", "belfry_job_queue": "job_id", "belfry_job_ends": "job_id", "belfry_job_attempts": "job_id",
	}
	for table, id := range idColumns {
		if err := s.copyRows(ctx, thousands, table, id+" > 1", columns{id: shifted(id)}); err != nil {
			return err
		}
	}
	return s.exec(ctx,
		fmt.Sprintf("UPDATE belfry_job_types SET pending = pending * %d, completed = completed * %[1]d, "+
			"failed = failed * %[1]d WHERE name <> 'rare'", thousands),
		fmt.Sprintf("UPDATE belfry_job_causes SET total = total * %d WHERE total > 1", thousands))
}

// fillParked parks the items from 1 to so many thousands, under two causes and in two states.
func (s *shop) fillParked(ctx context.Context, thousands int) error {
	err := s.park(ctx, rare, 1, func(int) action.Outcome { return action.Outcome{Message: "the warehouse is closed"} })
	if err != nil {
		return err
	}
	err = s.park(ctx, mainQueue, seed, func(id int) action.Outcome {
		return action.Outcome{Permanent: id%4 == 0, Message: fmt.Sprintf("order %d has no %s", id, []string{"address", "price"}[id%2])}
	})
	if err != nil {
		return err
	}
	for _, table := range []string{"belfry_failures", "belfry_reported_items"} {
		changed := columns{"id": shifted("id"), "item_id": s.asBytes(shifted("item_id"))}
		if err := s.copyRows(ctx, thousands, table, "id > 1", changed); err != nil {
			return err
		}
	}
	return s.exec(ctx, fmt.Sprintf("UPDATE belfry_causes SET total = total * %d WHERE total > 1", thousands))
}

func (s *shop) park(ctx context.Context, queue string, items int, fail func(id int) action.Outcome) error {
	pass, err := s.Failures.Begin(ctx, queue, failure.Policy{Backoff: []time.Duration{24 * time.Hour}}, failure.Origin{})
	for id := 1; id <= items && err == nil; id++ {
		outcome := fail(id)
		outcome.Status = action.Failed
		outcome.Code = action.CodeError
		err = pass.Record(ctx, fmt.Sprint(id), outcome)
	}
	if err != nil {
		return err
	}
	return pass.End(ctx)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

const enqueueBatch = 5000

// A load is a number of jobs, and how many may run at once.
type load struct{ jobs, workers int }

var (
	manyWorkers = load{100_000, 2000}
	fewWorkers  = load{20_000, 20}
)

func (l load) onServers(ctx context.Context, s settings) (float64, error) {
	return s.compare(ctx, "jobs/s",
		side{"belfry_mariadb", drain{mariaDB, openBelfry, l}.rate},
		side{"river_postgres", drain{postgres, openRiverOnPostgres, l}.rate})
}

func (l load) onSQLite(ctx context.Context, s settings) (float64, error) {
	return s.compare(ctx, "jobs/s",
		side{"belfry_sqlite", drain{sqlite, openBelfry, l}.rate},
		side{"river_sqlite", drain{sqlite, openRiverOnSQLite, load{l.jobs / 5, l.workers}}.rate})
}

// A payload numbers a job, from 0. Every handler decodes it, counts it and does nothing more.
type payload struct {
	Number int `json:"number"`
}

// A queue is one product on one database. Its handler reports to the tally that it was opened with.
type queue interface {
	enqueue(context.Context, []payload) error
	// settle prepares the filled database, before the clock starts.
	settle(context.Context) error
	// work starts the workers, and returns when every outcome is on disk.
	work(context.Context) error
	// outcomes reads every job back and counts it. One that did not complete at its first attempt is an error.
	outcomes(context.Context, *tally) error
	close() error
}

// A drain fills a queue and times its emptying.
type drain struct {
	engine engine
	open   opener
	load
}

type opener func(ctx context.Context, address string, workers int, ran *tally) (queue, error)

func (d drain) rate(ctx context.Context, t trial) (_ float64, err error) {
	address, drop, err := d.engine.create(ctx, t.settings)
	if err != nil {
		return 0, fmt.Errorf("create a database: %w", err)
	}
	defer func() { err = errors.Join(err, drop()) }()

	jobs := t.size(d.jobs)
	ran, finished := newTally(jobs), newTally(jobs)
	q, err := d.open(ctx, address, d.workers, ran)
	if err != nil {
		return 0, fmt.Errorf("open the queue: %w", err)
	}
	defer func() {
		// Checked after the workers have stopped, so that a late repeat shows.
		if err = errors.Join(err, q.close()); err == nil {
			err = errors.Join(ran.eachOnce("ran"), finished.eachOnce("is recorded as completed"))
		}
	}()

	if err := fill(ctx, q, jobs); err != nil {
		return 0, fmt.Errorf("fill the queue: %w", err)
	}
	took, err := t.time(func() error { return q.work(ctx) })
	if err != nil {
		return 0, fmt.Errorf("after %d of %d jobs ran: %w", ran.total.Load(), jobs, err)
	}
	return float64(jobs) / took.Seconds(), q.outcomes(ctx, finished)
}

func fill(ctx context.Context, q queue, jobs int) error {
	payloads := make([]payload, jobs)
	for i := range payloads {
		payloads[i].Number = i
	}
	for batch := range slices.Chunk(payloads, enqueueBatch) {
		if err := q.enqueue(ctx, batch); err != nil {
			return err
		}
	}
	return q.settle(ctx)
}

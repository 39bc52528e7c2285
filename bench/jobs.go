package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

const enqueueBatch = 5000

var jobsOnServers = ratio{
	name: "jobs_mariadb_vs_river_postgres",
	unit: "jobs/s",
	sides: [2]side{
		{"belfry_mariadb", drain{onMariaDB, openBelfry, 1}.rate},
		{"river_postgres", drain{onPostgres, openRiverOnPostgres, 1}.rate},
	},
}

var jobsOnSQLite = ratio{
	name: "jobs_sqlite_vs_river_sqlite",
	unit: "jobs/s",
	sides: [2]side{
		{"belfry_sqlite", drain{onSQLite, openBelfry, 1}.rate},
		{"river_sqlite", drain{onSQLite, openRiverOnSQLite, 5}.rate},
	},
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
	open   func(ctx context.Context, address string, workers int, ran *tally) (queue, error)
	// divisor shortens the queue of a slow side.
	divisor int
}

func (d drain) rate(ctx context.Context, t trial) (_ float64, err error) {
	address, drop, err := d.engine(ctx, t.settings)
	if err != nil {
		return 0, fmt.Errorf("create a database: %w", err)
	}
	defer func() { err = errors.Join(err, drop()) }()

	jobs := max(t.jobs/d.divisor, 1)
	ran, finished := newTally(jobs), newTally(jobs)
	q, err := d.open(ctx, address, t.workers, ran)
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

package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

const (
	latencyBudget  = 50 * time.Millisecond
	latencySamples = 200
	// longestIdle is several of a node's polls, so that a commit comes at any point between two.
	longestIdle = 200 * time.Millisecond
	idleLoadFor = 3 * time.Second
)

// commitToStart is the median time from an application's commit of an inbox row to the start of its job on an idle node.
func commitToStart(ctx context.Context, s settings, e engine) (_ float64, err error) {
	address, drop, err := e.create(ctx, s)
	if err != nil {
		return 0, fmt.Errorf("create a database: %w", err)
	}
	defer func() { err = errors.Join(err, drop()) }()
	started := make(chan time.Time, 1)
	stop, err := serveIdle(ctx, address, func(context.Context, action.Input) error {
		started <- time.Now()
		return nil
	})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, stop()) }()
	app, err := openPool(address)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, app.Close()) }()

	waits := make([]float64, s.size(latencySamples))
	for i := range waits {
		time.Sleep(latencyBudget + rand.N(longestIdle))
		// The clock starts before the commit, so the time of the commit counts too.
		began := time.Now()
		if _, err := app.ExecContext(ctx, "INSERT INTO belfry_inbox (type) VALUES (?)", mainType); err != nil {
			return 0, err
		}
		select {
		case at := <-started:
			waits[i] = millis(at.Sub(began))
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	fmt.Fprintf(s.out, "  %-28s %10.2f ms, the median of %d jobs\n", "commit_to_start_"+e.name, median(waits), len(waits))
	if e.name == mariaDB.name {
		rate, err := statementsPerSecond(ctx, app)
		if err != nil {
			return 0, err
		}
		fmt.Fprintf(s.out, "  %-28s %10.2f statements/s\n", "idle_load_"+e.name, rate)
	}
	return median(waits) / millis(latencyBudget), nil
}

func serveIdle(ctx context.Context, address string, work action.Func) (stop func() error, err error) {
	r, err := openRunner(ctx, runner.Options{Database: address})
	if err != nil {
		return nil, err
	}
	if err := r.Jobs.Define(ctx, job.Type{Name: mainType, Action: work}); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	var serving errgroup.Group
	serving.Go(func() error { return r.Serve(ctx) })
	return func() error {
		cancel()
		return errors.Join(serving.Wait(), r.Close())
	}, nil
}

// statementsPerSecond counts all that the server is sent.
func statementsPerSecond(ctx context.Context, server *sql.DB) (float64, error) {
	var counts [2]float64
	for i, wait := range []time.Duration{longestIdle, idleLoadFor} {
		time.Sleep(wait)
		if err := server.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Questions'").Scan(new(string), &counts[i]); err != nil {
			return 0, err
		}
	}
	return (counts[1] - counts[0]) / idleLoadFor.Seconds(), nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	quietSteps = 200
	stepPause  = 20 * time.Millisecond
)

// workDuringRetention has one node remove a million runs and jobs while another works.
func workDuringRetention(ctx context.Context, s settings, e engine) (_ float64, err error) {
	shop, err := openShop(ctx, s, e)
	if err != nil {
		return 0, err
	}
	defer shop.close(&err)
	// A third of the jobs has ended.
	thousands := s.size(750)
	// As in real use, no run starts before one with a lower id. That decides how many pages of an index a batch changes.
	const latestStart = "(SELECT MAX(started_at) FROM originals_of_belfry_runs)"
	if err := cmp.Or(shop.fillRuns(ctx, thousands, latestStart), shop.fillJobs(ctx, thousands)); err != nil {
		return 0, err
	}
	before, err := shop.endedRows(ctx)
	if err != nil {
		return 0, err
	}
	// Its clock stands still at the moment when all of the above is a second too old.
	later := time.Now().Add(time.Second)
	cleaner, err := openRunner(ctx, runner.Options{
		Database:  shop.address,
		Retention: time.Second,
		Clock:     func() time.Time { return later },
	})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, cleaner.Close()) }()

	quiet, err := shop.work(ctx, func(steps int) bool { return steps < s.size(quietSteps) })
	if err != nil {
		return 0, err
	}
	var cleaning errgroup.Group
	cleaned, done := context.WithCancel(ctx)
	start := time.Now()
	cleaning.Go(func() (err error) {
		defer done()
		for left := true; left && err == nil; {
			if err = cleaner.Upkeep(ctx); err == nil {
				left, err = shop.hasEndedRowsThrough(ctx, thousands*seed+1)
			}
		}
		return err
	})
	busy, err := shop.work(ctx, func(steps int) bool { return steps == 0 || cleaned.Err() == nil })
	if err := errors.Join(err, cleaning.Wait()); err != nil {
		return 0, err
	}
	took := time.Since(start)

	if left, err := shop.endedRows(ctx); err != nil || left != 2*(len(quiet)+len(busy)) {
		return 0, errors.Join(err, fmt.Errorf("%d rows are left, want only the two of each of %d steps", left, len(quiet)+len(busy)))
	}
	fmt.Fprintf(s.out, "  %d rows removed in %.0f s. A run and a job took %.1f ms meanwhile, %.0f ms at most, and %.1f ms before\n",
		before, took.Seconds(), mean(busy), slices.Max(busy), mean(quiet))
	return mean(busy) / mean(quiet), nil
}

// work times steps of one run and one job, in milliseconds, for as long as more says.
func (s *shop) work(ctx context.Context, more func(steps int) bool) (times []float64, _ error) {
	for ; more(len(times)); time.Sleep(stepPause) {
		start := time.Now()
		if _, err := s.Tasks.Run(ctx, task.Request{Task: "task1"}); err != nil {
			return nil, err
		}
		if _, err := s.Jobs.Enqueue(ctx, job.Request{Type: mainType}); err != nil {
			return nil, err
		}
		if _, err := s.Jobs.Work(ctx, 1); err != nil {
			return nil, err
		}
		times = append(times, millis(time.Since(start)))
	}
	return times, nil
}

func (s *shop) endedRows(ctx context.Context) (rows int, err error) {
	err = s.pool.QueryRowContext(ctx, "SELECT (SELECT COUNT(*) FROM belfry_runs) + (SELECT COUNT(*) FROM belfry_job_ends)").Scan(&rows)
	return rows, err
}

func (s *shop) hasEndedRowsThrough(ctx context.Context, id int) (has bool, err error) {
	err = s.pool.QueryRowContext(ctx,
		"SELECT EXISTS (SELECT 1 FROM belfry_runs WHERE id <= ?) OR EXISTS (SELECT 1 FROM belfry_job_ends WHERE job_id <= ?)",
		id, id).Scan(&has)
	return has, err
}

func mean(figures []float64) (sum float64) {
	for _, figure := range figures {
		sum += figure
	}
	return sum / float64(len(figures))
}

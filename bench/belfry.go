package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

type belfryQueue struct {
	runner      *runner.Runner
	ran         *tally
	serving     errgroup.Group
	stopServing context.CancelFunc
}

func openBelfry(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
	// Warnings only, which is River's default too.
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	r, err := runner.Open(ctx, runner.Options{Database: address, Workers: workers, Logger: logger})
	if err != nil {
		return nil, err
	}
	handler := action.Func(func(_ context.Context, in action.Input) error {
		var p payload
		if err := json.Unmarshal(in.Payload, &p); err != nil {
			return err
		}
		ran.add(p)
		return nil
	})
	if err := r.Jobs.Define(ctx, job.Type{Name: payload{}.Kind(), Action: handler}); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return &belfryQueue{runner: r, ran: ran, stopServing: func() {}}, nil
}

func (q *belfryQueue) enqueue(ctx context.Context, payloads []payload) error {
	requests := make([]job.Request, len(payloads))
	for i, p := range payloads {
		encoded, err := json.Marshal(p)
		if err != nil {
			return err
		}
		requests[i] = job.Request{Type: p.Kind(), Payload: encoded}
	}
	_, err := q.runner.Jobs.Enqueue(ctx, requests...)
	return err
}

// settle does nothing: Belfry has to be fast on the database as it left it.
func (q *belfryQueue) settle(context.Context) error { return nil }

func (q *belfryQueue) work(ctx context.Context) error {
	serve, stop := context.WithCancel(ctx)
	q.stopServing = stop
	q.serving.Go(func() error {
		defer stop()
		return q.runner.Serve(serve)
	})
	if err := q.ran.wait(serve); err != nil {
		return err
	}
	for {
		stats, err := q.runner.Jobs.Stats(ctx)
		if err != nil {
			return err
		}
		completed := 0
		for _, s := range stats {
			completed += s.Completed
		}
		if completed >= q.ran.jobs() {
			// InnoDB shows a commit just before it is on disk. One more write waits for all before it.
			return q.runner.Jobs.SetPaused(ctx, payload{}.Kind(), true)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func (q *belfryQueue) outcomes(ctx context.Context, finished *tally) error {
	for after := int64(0); ; {
		jobs, err := q.runner.Jobs.List(ctx, job.Filter{}, after, 1000)
		if err != nil || len(jobs) == 0 {
			return err
		}
		for _, j := range jobs {
			if j.Status != job.Completed || j.Attempts != 1 || j.EndedAt == nil {
				return fmt.Errorf("job %d is %s after %d attempts", j.ID, j.Status, j.Attempts)
			}
			var p payload
			if err := json.Unmarshal(j.Payload, &p); err != nil {
				return err
			}
			finished.add(p)
			after = j.ID
		}
	}
}

func (q *belfryQueue) close() error {
	q.stopServing()
	return errors.Join(q.serving.Wait(), q.runner.Close())
}

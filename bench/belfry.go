package main

import (
	"cmp"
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
	// earlier counts the jobs that had completed when the queue was opened.
	earlier int
}

// openRunner logs only warnings, which is River's default too.
func openRunner(ctx context.Context, options runner.Options) (*runner.Runner, error) {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return runner.Open(ctx, options)
}

var doNothing = action.Func(func(context.Context, action.Input) error { return nil })

var openBelfry = belfryDoing(doNothing)

// belfryDoing opens queues whose jobs are counted and then do a.
func belfryDoing(a action.Action) opener {
	return func(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
		r, err := openRunner(ctx, runner.Options{Database: address, Workers: workers})
		if err != nil {
			return nil, err
		}
		q := &belfryQueue{runner: r, ran: ran, stopServing: func() {}}
		err = r.Jobs.Define(ctx, job.Type{Name: mainType, Action: counted{a, ran}}, job.Type{Name: pausedType, Action: doNothing})
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		if err := r.Jobs.SetPaused(ctx, mainType, false); err != nil {
			return nil, errors.Join(err, r.Close())
		}
		q.earlier, err = q.completed(ctx)
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		return q, nil
	}
}

type counted struct {
	action.Action
	ran *tally
}

func (c counted) Do(ctx context.Context, in action.Input) action.Outcome {
	var p payload
	if err := json.Unmarshal(in.Payload, &p); err != nil {
		return action.Outcome{Status: action.Failed, Message: err.Error()}
	}
	c.ran.add(p)
	return c.Action.Do(ctx, in)
}

func (q *belfryQueue) completed(ctx context.Context) (int, error) {
	return q.runner.Jobs.Count(ctx, job.Filter{Type: mainType, Status: job.Completed})
}

func requestsFor(payloads []payload) ([]job.Request, error) {
	requests := make([]job.Request, len(payloads))
	for i, p := range payloads {
		encoded, err := json.Marshal(p)
		if err != nil {
			return nil, err
		}
		requests[i] = job.Request{Type: p.Kind(), Payload: encoded}
	}
	return requests, nil
}

func (q *belfryQueue) enqueue(ctx context.Context, payloads []payload) error {
	requests, err := requestsFor(payloads)
	if err != nil {
		return err
	}
	_, err = q.runner.Jobs.Enqueue(ctx, requests...)
	return err
}

// settle does nothing: Belfry is measured with no help from ANALYZE or the like.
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
		completed, err := q.completed(ctx)
		if err != nil {
			return err
		}
		if completed-q.earlier >= q.ran.jobs() {
			// InnoDB shows a commit just before it is on disk. One more write waits for all before it.
			return q.runner.Jobs.SetPaused(ctx, mainType, true)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func (q *belfryQueue) outcomes(ctx context.Context, finished *tally) error {
	// The jobs of this round are the newest.
	for after, left := int64(0), finished.jobs(); left > 0; left -= 1000 {
		jobs, err := q.runner.Jobs.List(ctx, job.Filter{}, after, min(left, 1000))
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
	return nil
}

func (q *belfryQueue) close() error {
	q.stopServing()
	return errors.Join(q.serving.Wait(), q.runner.Close())
}

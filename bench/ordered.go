package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

const (
	orderKeys  = 10_000
	jobsPerKey = 3
)

// orderedVsUnordered drains jobs that have order keys, and the same jobs without.
// It is the lowest of the values on both engines, with many workers and with few.
func orderedVsUnordered(ctx context.Context, s settings) (float64, error) {
	lowest := math.Inf(1)
	for _, e := range []engine{mariaDB, sqlite} {
		for _, workers := range []int{manyWorkers.workers, fewWorkers.workers} {
			l := load{orderKeys * jobsPerKey, workers}
			value, err := s.compare(ctx, "jobs/s",
				side{fmt.Sprint("ordered_", e.name, "_", workers), drain{e, openOrdered, l}.rate},
				side{fmt.Sprint("unordered_", e.name, "_", workers), drain{e, openBelfry, l}.rate})
			if err != nil {
				return 0, fmt.Errorf("on %s: %w", e.name, err)
			}
			fmt.Fprintf(s.out, "  on %s with %d workers: %.2f\n", e.name, workers, value)
			lowest = min(lowest, value)
		}
	}
	return lowest, nil
}

// orderedQueue gives neighbouring jobs one order key, and checks that they run in order.
type orderedQueue struct {
	*belfryQueue
	// lastID has, for each key, the id of its latest job to run. Ids rise with the order.
	lastID    []atomic.Int64
	overtaken atomic.Bool
}

func openOrdered(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
	q := &orderedQueue{lastID: make([]atomic.Int64, ran.jobs()/jobsPerKey+1)}
	opened, err := belfryDoing(action.Func(q.checkOrder))(ctx, address, workers, ran)
	if err != nil {
		return nil, err
	}
	q.belfryQueue = opened.(*belfryQueue)
	return q, nil
}

func (q *orderedQueue) checkOrder(_ context.Context, in action.Input) error {
	var p payload
	if err := json.Unmarshal(in.Payload, &p); err != nil {
		return err
	}
	if q.lastID[p.Number/jobsPerKey].Swap(in.JobID) > in.JobID {
		q.overtaken.Store(true)
	}
	return nil
}

func (q *orderedQueue) enqueue(ctx context.Context, payloads []payload) error {
	requests := make([]job.Request, len(payloads))
	for i, p := range payloads {
		encoded, err := json.Marshal(p)
		if err != nil {
			return err
		}
		requests[i] = job.Request{Type: p.Kind(), Payload: encoded, OrderKey: fmt.Sprint("order-", p.Number/jobsPerKey)}
	}
	_, err := q.runner.Jobs.Enqueue(ctx, requests...)
	return err
}

func (q *orderedQueue) close() error {
	err := q.belfryQueue.close()
	if q.overtaken.Load() {
		return errors.Join(err, errors.New("a job overtook an earlier one with its order key"))
	}
	return err
}

// fillBehindFailed adds jobs of the main type that wait, ten to a key, behind a failed one.
func (s *shop) fillBehindFailed(ctx context.Context, jobs int) error {
	const waitingPerKey = 10
	var requests []job.Request
	for i := range jobs {
		key := fmt.Sprint("failed-", i/waitingPerKey)
		if i%waitingPerKey == 0 {
			requests = append(requests, job.Request{Type: rare, OrderKey: key})
		}
		requests = append(requests, job.Request{Type: mainType, OrderKey: key})
	}
	for batch := range slices.Chunk(requests, enqueueBatch) {
		if _, err := s.Jobs.Enqueue(ctx, batch...); err != nil {
			return err
		}
	}
	started, err := s.Jobs.Work(ctx, len(requests))
	if first := len(requests) - jobs; err == nil && started != first {
		return fmt.Errorf("%d jobs started, and only the first of each of %d keys should have", started, first)
	}
	return err
}

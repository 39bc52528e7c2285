package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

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

// orderedQueue gives neighbouring jobs one order key. Its handler is that of
// the jobs without a key, and their order is checked once the clock has stopped.
type orderedQueue struct{ *belfryQueue }

func openOrdered(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
	opened, err := openBelfry(ctx, address, workers, ran)
	if err != nil {
		return nil, err
	}
	return orderedQueue{opened.(*belfryQueue)}, nil
}

func (q orderedQueue) enqueue(ctx context.Context, payloads []payload) error {
	requests, err := requestsFor(payloads)
	if err != nil {
		return err
	}
	for i, p := range payloads {
		requests[i].OrderKey = fmt.Sprint("order-", p.Number/jobsPerKey)
	}
	_, err = q.runner.Jobs.Enqueue(ctx, requests...)
	return err
}

func (q orderedQueue) outcomes(ctx context.Context, finished *tally) error {
	return errors.Join(q.ran.inOrder(jobsPerKey), q.belfryQueue.outcomes(ctx, finished))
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

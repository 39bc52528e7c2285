package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
)

const (
	downService = "erp"
	waitingType = "waiting"
)

// defineDownService gives a node a job type whose service is down from its first call on.
func defineDownService(ctx context.Context, r *runner.Runner) error {
	erp := service.Service{
		Name: downService, Concurrency: 1, BreakAfter: 1, Probe: 24 * time.Hour, DownOn: []string{action.CodeError},
	}
	if err := r.Services.Define(ctx, erp); err != nil {
		return err
	}
	refused := action.Func(func(context.Context, action.Input) error { return errors.New("connection refused") })
	return r.Jobs.Define(ctx, job.Type{Name: waitingType, Service: downService, Priority: new(0), Action: refused})
}

// fillOutage makes so many thousands of due jobs that wait for a down service.
func (s *shop) fillOutage(ctx context.Context, thousands int) error {
	if err := defineDownService(ctx, s.Runner); err != nil {
		return err
	}
	for range thousands {
		if _, err := s.Jobs.Enqueue(ctx, slices.Repeat([]job.Request{{Type: waitingType}}, 1000)...); err != nil {
			return err
		}
	}
	if _, err := s.Jobs.Work(ctx, 1); err != nil {
		return err
	}
	status, err := s.Services.Status(ctx, downService)
	if err == nil && status.State != service.Down {
		return errors.New("the service did not go down")
	}
	return err
}

// openBelfryInOutage opens a queue whose workers also have the type that waits.
func openBelfryInOutage(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
	q, err := openBelfry(ctx, address, workers, ran)
	if err != nil {
		return nil, err
	}
	if err := defineDownService(ctx, q.(*belfryQueue).runner); err != nil {
		return nil, errors.Join(err, q.close())
	}
	return q, nil
}

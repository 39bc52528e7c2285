package runner

import (
	"context"
	"errors"
	"sync"

	"github.com/belfry-cron/belfry/internal/bulk"
)

// Serve fires schedules, works jobs, sends alerts, finishes the bulk actions that
// lost their node and does the upkeep until ctx ends.
// It keeps trying while the database is down.
func (r *Runner) Serve(ctx context.Context) error {
	var loops sync.WaitGroup
	loops.Go(func() { r.node.Every(ctx, r.node.BeatInterval(), "recovery", r.recover) })
	loops.Go(func() {
		r.node.Every(ctx, cleanInterval, "clean-up", func(ctx context.Context) error { return r.clean(ctx, cleanInterval) })
	})
	loops.Go(func() {
		r.node.Every(ctx, r.node.BeatInterval(), "resuming retries", func(ctx context.Context) error {
			_, err := r.Tasks.ResumeRetries(ctx)
			return err
		})
	})
	loops.Go(func() { r.node.Every(ctx, r.node.BeatInterval(), "probing pools", r.pools.Probe) })
	loops.Go(func() { r.node.Every(ctx, followInterval, "following the hold and the pauses", r.followStops) })
	loops.Go(func() { r.watch(ctx) })
	loops.Go(func() { r.keepPublished(ctx) })
	loops.Go(func() { r.serveRequests(ctx) })
	loops.Go(func() { r.Schedules.Serve(ctx) })
	loops.Go(func() { r.Jobs.Serve(ctx) })
	loops.Go(func() { bulk.Of(r).Serve(ctx) })
	loops.Go(func() { r.alerts.Serve(ctx, r.Schedules.Healthy) })
	loops.Wait()
	return nil
}

// watch rings for trouble that only time shows, and has the other nodes ring if this one dies.
func (r *Runner) watch(ctx context.Context) {
	// After an error the first round tries again, and reports it.
	_ = r.node.MarkServing(ctx)
	r.node.Every(ctx, r.node.BeatInterval(), "watching for trouble", func(ctx context.Context) error {
		return errors.Join(r.node.MarkServing(ctx), r.node.Watch(ctx))
	})
}

package web

import (
	"context"
	"time"

	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// databaseAdvice is kept for a while: finding it takes locks, and a page asks every second.
type databaseAdvice struct {
	sentences []string
	until     time.Time
}

const databaseAdviceAge = 10 * time.Minute

// advise leaves out a missing cron_token, which the page tells beside the trigger URL.
func (s *server) advise(ctx context.Context, state task.State) []string {
	now := s.node.DB.Now()
	known := s.databaseAdvice.Load()
	if known == nil || now.After(known.until) {
		sentences, err := advice.ForDatabase(ctx, s.node.DB)
		if err != nil {
			s.node.Log.Warn("there is no advice on the database", "error", s.node.Secrets.Scrub(err.Error()))
		}
		known = &databaseAdvice{sentences: sentences, until: now.Add(databaseAdviceAge)}
		s.databaseAdvice.Store(known)
	}
	var timing *schedule.Schedule
	if found, err := s.runner.Schedules.Find(ctx, schedule.Task, state.Task.Name); err == nil {
		timing = &found
	}
	return append(advice.ForTask(state.Task, timing, state.Recent, now), known.sentences...)
}

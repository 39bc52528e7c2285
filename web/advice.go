package web

import (
	"context"
	"slices"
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
	return slices.Concat(s.adviseOnName(ctx, state.Task), advice.ForTask(state.Task, timing, state.Recent, now), known.sentences)
}

func (s *server) adviseOnName(ctx context.Context, t task.Task) (sentences []string) {
	renames, err := advice.ForTaskRenames(ctx, s.node.DB, s.runner.Tasks.All())
	if err != nil {
		s.node.Log.Warn("there is no advice on renames", "error", s.node.Secrets.Scrub(err.Error()))
	}
	for _, r := range renames {
		if r.Name == t.Name {
			sentences = append(sentences, r.Sentence)
		}
	}
	return sentences
}

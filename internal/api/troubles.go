package api

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

var (
	jobStreakMetric  = metric("job_failure_streak", "First attempts that failed since a job last succeeded.", "type")
	jobFailingMetric = metric("job_type_failing", "1 from CRON_QUEUE_FAILING until a job succeeds.", "type")
	jobBacklogMetric = metric("job_type_backlog", "1 from CRON_QUEUE_BACKLOG until the type has caught up.", "type")

	itemStreakMetric  = metric("item_failure_streak", "First attempts that failed since an item last succeeded.", "queue")
	itemFailingMetric = metric("item_queue_failing", "1 from CRON_QUEUE_FAILING until an item succeeds.", "queue")

	lostNodesMetric = metric("nodes_lost", "Nodes that were declared dead in the last day.")
)

func (m *scrape) typeTroubles(t job.Stats) {
	m.gauge(jobStreakMetric, float64(t.FailureStreak), t.Type)
	m.gauge(jobFailingMetric, oneIf(t.FailingSince != nil), t.Type)
	m.gauge(jobBacklogMetric, oneIf(t.BacklogSince != nil), t.Type)
}

func (a *API) scrapeItemStreaks(ctx context.Context, m *scrape) error {
	streaks, err := a.streaks(ctx)
	for _, s := range streaks {
		m.gauge(itemStreakMetric, float64(s.Failures), s.Queue)
		m.gauge(itemFailingMetric, oneIf(s.FailingSince != nil), s.Queue)
	}
	return err
}

func (a *API) scrapeLostNodes(ctx context.Context, m *scrape) error {
	lost, err := a.Node.Lost(ctx)
	m.gauge(lostNodesMetric, float64(len(lost)))
	return err
}

// streaks has one for each task with items and each queue with parked items, also if it is empty.
func (a *API) streaks(ctx context.Context) ([]failure.Streak, error) {
	byQueue := map[string]failure.Streak{}
	tasks, err := a.Runner.Tasks.Known(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		if t.Items != nil {
			byQueue[t.Name] = failure.Streak{Queue: t.Name}
		}
	}
	groups, err := a.Runner.Failures.Summary(ctx, failure.Filter{}, 0)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		byQueue[g.Queue] = failure.Streak{Queue: g.Queue}
	}
	streaks, err := a.Runner.Failures.Streaks(ctx)
	for _, s := range streaks {
		byQueue[s.Queue] = s
	}
	return slices.SortedFunc(maps.Values(byQueue), func(a, b failure.Streak) int { return cmp.Compare(a.Queue, b.Queue) }), err
}

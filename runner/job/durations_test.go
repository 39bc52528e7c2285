package job_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/timing"
)

func TestDurationsAreOfOneTypeInEachPeriod(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var took time.Duration
		work := action.Func(func(context.Context, action.Input) error {
			n.Clock.Advance(took)
			return nil
		})
		var want []timing.Period
		for i, name := range []timing.Name{timing.Earlier, timing.LastWeek, timing.LastDay} {
			n.Clock.Advance(4 * 24 * time.Hour)
			took = time.Duration(i+1) * time.Second
			start := n.Clock.Now()
			want = append([]timing.Period{{Name: name, Count: 1, First: start, Last: start, Median: took, P95: took}}, want...)
			for _, typeName := range []string{"mail", "other"} {
				n.Must(n.Jobs.Define(t.Context(), job.Type{Name: typeName, Action: work}))
				_, err := n.Jobs.Enqueue(t.Context(), job.Request{Type: typeName})
				n.Must(err)
				_, err = n.Jobs.Work(t.Context(), 1)
				n.Must(err)
			}
		}

		got, err := n.Jobs.Durations(t.Context(), "Mail")

		n.Must(err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("periods (-want +got):\n%s", diff)
		}
	})
}

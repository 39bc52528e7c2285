package runner_test

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// refusedTogether fails with a code of down_on, once as many calls are in flight as it waits for.
type refusedTogether struct{ calls *sync.WaitGroup }

func refusing(calls int) refusedTogether {
	r := refusedTogether{&sync.WaitGroup{}}
	r.calls.Add(calls)
	return r
}

func (r refusedTogether) Do(context.Context, action.Input) action.Outcome {
	r.calls.Done()
	r.calls.Wait()
	return action.Outcome{Status: action.Failed, Code: "connection", Message: "connection refused"}
}

func wantKinds(t *testing.T, n *runnertest.Node, want ...string) {
	t.Helper()
	list, err := n.Bell.List(t.Context(), 0, 0, 10)
	n.Must(err)
	var kinds []string
	for _, notification := range slices.Backward(list) {
		kinds = append(kinds, string(notification.Kind))
	}
	if !slices.Equal(kinds, want) {
		t.Errorf("the bell has %v, want %v", kinds, want)
	}
}

func addSyncJobs(t *testing.T, n *runnertest.Node, count int) {
	for range count {
		_, err := n.Jobs.Enqueue(t.Context(), job.Request{Type: "sync"})
		n.Must(err)
	}
}

func TestAnOutageExplainsFailingAndWaitingJobs(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Must(n.Services.Define(t.Context(), service.Service{Name: "erp", BreakAfter: 2}))
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "sync", Service: "erp", FailingAfter: 4, Action: refusing(6)}))
		addSyncJobs(t, n, 6)
		_, err := n.Jobs.Work(t.Context(), 6)
		n.Must(err)

		n.Clock.Advance(3 * time.Hour)
		n.Must(n.Node().Watch(t.Context()))

		wantKinds(t, n, "CRON_SERVICE_DOWN")
	})
}

func TestAWaitCountsFromWhenItsServiceIsResumed(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Must(n.Services.Define(t.Context(), service.Service{Name: "erp"}))
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "sync", Service: "erp", Action: runnertest.Nothing}))
		watchAfter := func(d time.Duration) {
			n.Clock.Advance(d)
			n.Must(n.Node().Watch(t.Context()))
		}
		n.Must(n.Services.SetPaused(t.Context(), "erp", true))
		addSyncJobs(t, n, 1)
		watchAfter(3 * time.Hour)
		n.Must(n.Services.SetPaused(t.Context(), "erp", false))
		watchAfter(59 * time.Minute)
		wantKinds(t, n)

		watchAfter(time.Minute)
		wantKinds(t, n, "CRON_QUEUE_BACKLOG")
	})
}

func TestAnOutageExplainsFailingItems(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		six := func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
			return func(yield func(task.Item, error) bool) {
				for id := range 6 {
					if !yield(task.Item{ID: strconv.Itoa(id)}, nil) {
						return
					}
				}
			}
		}
		n.Must(n.Services.Define(t.Context(), service.Service{Name: "erp", BreakAfter: 2}))
		n.Define(task.Task{
			Name: "export", Service: "erp", Action: refusing(6),
			Items: &task.Items{Select: six, Concurrency: 6, FailingAfter: 4},
		})

		n.Run("export")

		wantKinds(t, n, "CRON_SERVICE_DOWN")
	})
}

package hold_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

const day = 24 * time.Hour

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// calls is an action that notes the date and the param of each call.
type calls struct {
	mu   sync.Mutex
	seen []string
}

func (c *calls) Do(_ context.Context, in action.Input) action.Outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seen = append(c.seen, strings.TrimSpace(in.Date+" "+in.Params["shop"]))
	return action.Outcome{Status: action.OK}
}

func (c *calls) sorted() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(slices.Values(c.seen))
}

func begin(t *testing.T, n *runnertest.Node, length time.Duration) hold.Hold {
	t.Helper()
	h, err := n.Hold.Begin(t.Context(), hold.Request{For: length, Who: "vera", Reason: "deploy"})
	n.Must(err)
	return h
}

func release(t *testing.T, n *runnertest.Node) {
	t.Helper()
	released, err := n.Hold.Release(t.Context())
	n.Must(err)
	equal(t, "released", true, released)
}

func tick(t *testing.T, n *runnertest.Node) runner.TickReport {
	t.Helper()
	report, err := n.Tick(t.Context(), 100)
	n.Must(err)
	return report
}

func enqueue(t *testing.T, n *runnertest.Node, jobType string, count int) {
	t.Helper()
	_, err := n.Jobs.Enqueue(t.Context(), slices.Repeat([]job.Request{{Type: jobType}}, count)...)
	n.Must(err)
}

func rung(t *testing.T, n *runnertest.Node) (kinds []string) {
	t.Helper()
	rows, err := dbtest.Pool(t, n.Address).Query("SELECT kind FROM belfry_notifications ORDER BY id")
	n.Must(err)
	defer rows.Close()
	for rows.Next() {
		var kind string
		n.Must(rows.Scan(&kind))
		kinds = append(kinds, kind)
	}
	n.Must(rows.Err())
	return kinds
}

func defineSchedule(t *testing.T, n *runnertest.Node, s schedule.Schedule, spec string) {
	t.Helper()
	var err error
	s.Kind = schedule.Task
	s.Spec, err = schedule.Parse(spec)
	n.Must(err)
	n.Must(n.Schedules.Define(t.Context(), s))
}

func TestTriggersAreMadeUpOnceForEachDateAndParamsOnThreeNodes(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var ran calls
		feed := task.Task{Name: "feed", Action: &ran, Params: map[string]task.Param{"shop": {Default: "cz"}}}
		n.Define(feed)
		nodes := []*runnertest.Node{n, runnertest.Open(t, n.Address, feed), runnertest.Open(t, n.Address, feed)}
		begin(t, n, time.Hour)

		for _, node := range nodes {
			for _, req := range []task.Request{
				{Task: "feed", Trigger: task.Cron},
				{Task: "feed", Trigger: task.CLI, Date: "2026-03-02"},
				{Task: "feed", Trigger: task.Manual, Date: "2026-03-01"},
				{Task: "feed", Params: map[string]string{"shop": "sk"}},
			} {
				equal(t, "reason", task.Held, node.Request(req).Reason)
			}
			tick(t, node)
		}
		equal(t, "during the hold", nil, ran.sorted())
		equal(t, "a forced run", task.OK, n.Request(task.Request{Task: "feed", Date: "2026-01-01", Force: true}).Status)

		release(t, nodes[1])
		var ticking sync.WaitGroup
		for _, node := range nodes {
			ticking.Go(func() { _, _ = node.Tick(t.Context(), 0) })
		}
		ticking.Wait()
		for range 3 {
			tick(t, n)
		}
		equal(t, "runs", []string{"2026-01-01 cz", "2026-03-01 cz", "2026-03-02 cz", "2026-03-02 sk"}, ran.sorted())
	})
}

func TestABackfillStopsForAHoldAndGoesOnAfterIt(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var ran calls
		n.Define(task.Task{Name: "pay", Action: action.Func(func(ctx context.Context, in action.Input) error {
			ran.Do(ctx, in)
			if in.Date != "2026-02-01" {
				return nil
			}
			_, err := n.Hold.Begin(ctx, hold.Request{})
			return err
		})})

		equal(t, "reason", task.Held, n.Request(task.Request{Task: "pay", Date: "2026-02-01", Through: "2026-02-03"}).Reason)
		tick(t, n)
		equal(t, "before the release", []string{"2026-02-01"}, ran.sorted())

		release(t, n)
		tick(t, n)
		tick(t, n)
		equal(t, "after it", []string{"2026-02-01", "2026-02-02", "2026-02-03"}, ran.sorted())
		left, err := n.Tasks.Backfills(t.Context())
		n.Must(err)
		equal(t, "backfills left", 0, len(left))
	})
}

func TestARetryOfParkedItemsWaitsForTheRelease(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var tries atomic.Int64
		n.Define(task.Task{
			Name: "expire",
			Items: &task.Items{Select: func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
				return func(yield func(task.Item, error) bool) { yield(task.Item{ID: "1"}, nil) }
			}},
			Action: action.Func(func(context.Context, action.Input) error {
				tries.Add(1)
				return action.Permanent(errors.New("rejected"))
			}),
		})
		n.Run("expire")
		begin(t, n, time.Hour)
		_, tickets, err := n.Tasks.Retry(t.Context(), failure.Filter{}, "vera")
		n.Must(err)
		equal(t, "reason", task.Held, n.Wait(tickets[0]).Reason)
		equal(t, "runs during the hold", 0, tick(t, n).Runs)

		release(t, n)
		equal(t, "runs after it", 1, tick(t, n).Runs)
		equal(t, "tries", 2, tries.Load())
	})
}

func TestAHoldIsNeitherDowntimeNorAMissedRunNorABacklog(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var plain, dated calls
		n.Define(task.Task{Name: "plain", Action: &plain})
		n.Define(task.Task{Name: "dated", Action: &dated, OncePerDate: task.OnceSuccess})
		defineSchedule(t, n, schedule.Schedule{Name: "plain", CatchUp: schedule.None}, "30 3 * * *")
		defineSchedule(t, n, schedule.Schedule{Name: "dated", CatchUp: schedule.None}, "30 3 * * *")
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: runnertest.Nothing}))
		tick(t, n)
		begin(t, n, 7*day)
		enqueue(t, n, "mail", 2)

		n.Clock.Advance(2 * day)
		equal(t, "during the hold", runner.TickReport{}, tick(t, n))
		// No node looks at the schedules for the last hours of the hold.
		n.Clock.Advance(3 * time.Hour)
		release(t, n)
		n.Clock.Advance(time.Minute)
		n.Must(n.Node().Watch(t.Context()))

		equal(t, "after it", runner.TickReport{Runs: 2, Jobs: 2}, tick(t, n))
		equal(t, "plain runs", []string{"2026-03-04"}, plain.sorted())
		equal(t, "dated runs", []string{"2026-03-03", "2026-03-04"}, dated.sorted())
		equal(t, "the bell", nil, rung(t, n))

		n.Clock.Advance(day)
		equal(t, "after real downtime", 0, tick(t, n).Runs)
		equal(t, "the bell after downtime", []string{"CRON_TASK_MISSED", "CRON_TASK_MISSED"}, rung(t, n))
	})
}

func TestAServicesOutageIsNoDowntimeEither(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var ran calls
		n.Must(n.Services.Define(t.Context(), service.Service{Name: "erp"}))
		n.Define(task.Task{Name: "pay", Action: &ran, OncePerDate: task.OnceSuccess, Service: "erp"})
		defineSchedule(t, n, schedule.Schedule{Name: "pay", CatchUp: schedule.None}, "0 13 * * *")
		n.Must(n.Services.SetPaused(t.Context(), "erp", true))
		n.Clock.Advance(time.Hour)
		tick(t, n)
		// A day of ticks leaves only the note of the last one.
		n.Clock.Advance(day + time.Hour)
		n.Exec("UPDATE belfry_schedules SET blocked_at = '2026-03-03 13:59:00'")

		n.Must(n.Services.SetPaused(t.Context(), "erp", false))
		tick(t, n)

		equal(t, "runs", []string{"2026-03-02", "2026-03-03"}, ran.sorted())
		runs, err := n.Runs.List(t.Context(), task.Filter{Limit: 1})
		n.Must(err)
		equal(t, "the warning", "", runs[0].Warning)
	})
}

func TestAHoldExpiresAndRingsOnce(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		other := runnertest.Open(t, n.Address)
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: runnertest.Nothing}))
		enqueue(t, n, "mail", 1)
		begin(t, other, 10*time.Second)

		n.Clock.Advance(9 * time.Second)
		equal(t, "jobs before", 0, tick(t, n).Jobs)
		n.Clock.Advance(time.Second)
		other.Clock.Advance(10 * time.Second)
		equal(t, "jobs after", 1, tick(t, n).Jobs)
		tick(t, other)

		equal(t, "the bell", []string{"CRON_HOLD_EXPIRED"}, rung(t, n))
		released, err := n.Hold.Release(t.Context())
		n.Must(err)
		equal(t, "released", false, released)
	})
}

func TestAlertsGoOutDuringAHold(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		var posts atomic.Int64
		hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
		defer hook.Close()
		r, err := runner.Open(t.Context(), runner.Options{Database: address, Alerts: runner.Alerts{Webhook: hook.URL}})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()

		_, holdErr := r.Hold.Begin(t.Context(), hold.Request{})
		_, alertErr := r.TestAlert(t.Context(), "vera")
		_, tickErr := r.Tick(t.Context(), 0)

		equal(t, "error", nil, errors.Join(holdErr, alertErr, tickErr))
		equal(t, "alerts sent", 1, posts.Load())
	})
}

func TestWaitNamesWhatRunsAndNoticesAnEndedHold(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		gate := make(runnertest.Gate)
		other := runnertest.Open(t, n.Address, task.Task{Name: "slow", Action: gate})
		run, ticket := other.Start("slow")
		h := begin(t, n, time.Hour)

		busy, err := n.Hold.Wait(t.Context(), h, 0)
		n.Must(err)
		equal(t, "running", []task.Run{other.Stored(run.ID)}, busy.Runs)
		equal(t, "a trigger beside the run", task.Held, other.Run("slow").Reason)

		close(gate)
		other.Wait(ticket)
		busy, err = n.Hold.Wait(t.Context(), h, time.Minute)
		n.Must(err)
		equal(t, "idle", true, busy.IsIdle())

		release(t, other)
		_, err = n.Hold.Wait(t.Context(), h, time.Minute)
		equal(t, "ended", true, errors.Is(err, hold.ErrEnded))
	})
}

// Each round holds two busy nodes, and then waits until each has been refused, so that any late start has happened.
func TestNothingStartsOnceWaitHasReturned(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var starts, late, refusals atomic.Int64
		var idle atomic.Bool
		work := action.Func(func(context.Context, action.Input) error {
			starts.Add(1)
			if idle.Load() {
				late.Add(1)
			}
			return nil
		})
		ctx, stop := context.WithCancel(t.Context())
		var working sync.WaitGroup
		defer working.Wait()
		defer stop()
		for i := range 2 {
			name := fmt.Sprint("feed", i)
			node := runnertest.Open(t, n.Address, task.Task{Name: name, Action: work})
			node.Must(node.Jobs.Define(ctx, job.Type{Name: "mail", Action: work}))
			working.Go(func() {
				for ctx.Err() == nil {
					_, _ = node.Jobs.Enqueue(ctx, job.Request{Type: "mail"})
					_, _ = node.Jobs.Work(ctx, 5)
					if run, _ := node.Tasks.Run(ctx, task.Request{Task: name}); run.Reason == task.Held {
						refusals.Add(1)
					}
				}
			})
		}
		for range 5 {
			before := starts.Load()
			dbtest.Eventually(t, "work to start", func() bool { return starts.Load() > before+3 })
			busy, err := n.Hold.Wait(ctx, begin(t, n, time.Hour), time.Minute)
			n.Must(err)
			idle.Store(busy.IsIdle())
			equal(t, "idle", true, busy.IsIdle())
			before = refusals.Load()
			dbtest.Eventually(t, "triggers to be held", func() bool { return refusals.Load() > before+3 })
			idle.Store(false)
			release(t, n)
		}
		equal(t, "starts after the wait", 0, late.Load())
	})
}

func TestTheEndOfAHoldIsAnnouncedOnceAndBeforeAnyWork(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var ends, endsAtStart atomic.Int64
		n.Node().Hold.AtEnd = func() { ends.Add(1) }
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: action.Func(func(context.Context, action.Input) error {
			endsAtStart.Store(ends.Load())
			return nil
		})}))
		enqueue(t, n, "mail", 1)
		// This node never sees the hold while it is on.
		other := runnertest.Open(t, n.Address)
		begin(t, other, time.Hour)
		release(t, other)

		_, err := n.Jobs.Work(t.Context(), 1)
		n.Must(err)
		tick(t, n)

		equal(t, "ends before the job, and in all", []int64{1, 1}, []int64{endsAtStart.Load(), ends.Load()})
	})
}

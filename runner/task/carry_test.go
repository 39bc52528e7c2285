package task_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// hosts opens the nodes of several hosts on one database and one clock, and notes what they run.
type hosts struct {
	*testing.T
	address string
	clock   *dbtest.Clock

	mu  sync.Mutex
	ran []string
}

func eachHosts(t *testing.T, test func(h *hosts)) {
	dbtest.EachAddress(t, func(t *testing.T, address string) { test(&hosts{T: t, address: address, clock: dbtest.NewClock()}) })
}

func (h *hosts) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *hosts) open(label string, tasks ...task.Task) *runner.Runner {
	h.Helper()
	r, err := runner.Open(h.Context(), runner.Options{
		Database: h.address, Clock: h.clock.Now, Labels: []string{label}, Secrets: []string{"s3cr3t-k3y"},
		ShutdownTimeout: time.Millisecond, Logger: slog.New(slog.NewTextHandler(h.Output(), nil)),
	})
	h.must(err)
	h.Cleanup(func() { _ = r.Close() })
	h.must(r.Tasks.Define(h.Context(), tasks...))
	return r
}

// serve returns once the node's tasks are stored. stop leaves the node open.
func (h *hosts) serve(r *runner.Runner, runs string) (stop func()) {
	h.Helper()
	ctx, cancel := context.WithCancel(h.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = r.Serve(ctx) })
	stop = func() {
		cancel()
		serving.Wait()
	}
	h.Cleanup(stop)
	h.must(r.Publish(h.Context()))
	dbtest.Eventually(h.T, "a node serves "+runs, func() bool {
		nodes, err := r.Tasks.Nodes(h.Context())
		return err == nil && len(nodes[runs]) > 0
	})
	return stop
}

func (h *hosts) tick(r *runner.Runner) runner.TickReport {
	h.Helper()
	report, err := r.Tick(h.Context(), 10)
	h.must(err)
	return report
}

func (h *hosts) run(r *runner.Runner, req task.Request) task.Run {
	h.Helper()
	run, err := r.Tasks.Run(h.Context(), req)
	h.must(err)
	return run
}

// noting is an action that notes its host, date and the param shop.
func (h *hosts) noting(host string) action.Action {
	return action.Func(func(_ context.Context, in action.Input) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.ran = append(h.ran, strings.Join(strings.Fields(host+" "+in.Date+" "+in.Params["shop"]), " "))
		return nil
	})
}

func (h *hosts) feed(host string) task.Task {
	shop := task.Param{Default: "a", Pattern: regexp.MustCompile("[a-z]")}
	return task.Task{Name: "feed", RunsOn: "Web1", Action: h.noting(host), Params: map[string]task.Param{"shop": shop}}
}

func (h *hosts) today() string { return h.clock.Now().UTC().Format(time.DateOnly) }

func (h *hosts) wantRan(want ...string) {
	h.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if diff := cmp.Diff(want, h.ran); diff != "" {
		h.Errorf("what ran (-want +got):\n%s", diff)
	}
}

func (h *hosts) wantKnown(r *runner.Runner, want string) {
	h.Helper()
	tasks, err := r.Tasks.Known(h.Context())
	h.must(err)
	var names []string
	for _, t := range tasks {
		names = append(names, t.Name)
	}
	if got := strings.Join(names, " "); got != want {
		h.Errorf("the known tasks are %q, want %q", got, want)
	}
}

func TestATriggerIsCarriedToTheNodeWithTheLabel(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		h.serve(h.open("web1", h.feed("web1")), "feed")
		sameFile := h.open("web2", h.feed("web2"))
		otherFile := h.open("web3")

		shopB := map[string]string{"shop": "b"}
		run := h.run(sameFile, task.Request{Task: "feed", Trigger: task.Manual, Who: "ann", Params: shopB})
		if run.Status != task.OK || run.Trigger != task.Manual || run.Who != "ann" {
			h.Errorf("the carried run is %+v", run)
		}
		var days []string
		noteDay := func(p task.Progress) { days = append(days, p.Run.Date+" "+string(p.Run.Status)) }
		last := h.run(otherFile, task.Request{Task: "FEED", Date: "2020-01-01", Through: "2020-01-02", Progress: noteDay})
		if got := strings.Join(days, ", "); got != "2020-01-01 ok, 2020-01-02 ok" || last.Date != "2020-01-02" {
			h.Errorf("the backfill reported %q and ended at %s", got, last.Date)
		}
		_, err := otherFile.Tasks.Run(h.Context(), task.Request{Task: "feed", Params: map[string]string{"shop": "42"}})
		if !errors.Is(err, task.ErrInvalidParam) {
			h.Errorf("a bad param gave %v", err)
		}
		h.wantRan("web1 "+h.today()+" b", "web1 2020-01-01 a", "web1 2020-01-02 a")
	})
}

func TestACarriedTriggerIsSkippedAndCancelledAsALocalOne(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		h.serve(h.open("web1", task.Task{Name: "feed", Action: make(runnertest.Gate)}), "feed")
		other := h.open("web2")
		ticket, err := other.Tasks.Start(h.Context(), task.Request{Task: "feed"})
		h.must(err)
		started, err := ticket.Started(h.Context())
		h.must(err)

		if second := h.run(other, task.Request{Task: "feed"}); second.Reason != task.AlreadyRunning {
			h.Errorf("the second trigger got %s", second.Answer())
		}
		ticket.Cancel("ann")
		ended, err := ticket.Wait(h.Context())
		h.must(err)
		if started.Status != task.Running || ended.ID != started.ID || ended.Message != "cancelled by ann" {
			h.Errorf("it started as %s and ended as %s", started.Answer(), ended.Answer())
		}
	})
}

func TestTriggersWaitForAStoppedHostAndRunOnceOnThreeNodes(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		other := h.open("web2", h.feed("web2"))
		asked := h.today()
		for _, req := range []task.Request{
			{}, {}, {Date: asked}, {Params: map[string]string{"shop": "b"}},
			{Date: "2020-01-02"}, {Date: "2020-01-01", Through: "2020-01-03"},
		} {
			req.Task = "feed"
			if run := h.run(other, req); run.Reason != task.WaitingForNode || !strings.Contains(run.Message, "Web1") {
				h.Fatalf("%+v got %+v", req, run)
			}
		}
		h.tick(other)
		h.must(other.Close())
		h.clock.Advance(48 * time.Hour)

		nodes := []*runner.Runner{h.open("web1", h.feed("web1")), h.open("web1", h.feed("web1")), h.open("web1", h.feed("web1"))}
		var ticking sync.WaitGroup
		for _, r := range nodes {
			ticking.Go(func() {
				if _, err := r.Tick(h.Context(), 0); err != nil {
					h.Error(err)
				}
			})
		}
		ticking.Wait()
		h.tick(nodes[0])

		h.wantRan("web1 "+asked+" a", "web1 "+asked+" b", "web1 2020-01-02 a", "web1 2020-01-01 a", "web1 2020-01-03 a")
	})
}

func TestAWaitingTriggerWhoseParamsNoLongerFitFailsVisibly(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		h.run(h.open("web2", h.feed("web2")), task.Request{Task: "feed", Params: map[string]string{"shop": "b"}})
		changed := h.open("web1", task.Task{Name: "feed", Action: h.noting("web1")})
		h.tick(changed)
		h.tick(changed)

		state, err := changed.Tasks.State(h.Context(), "feed")
		h.must(err)
		if state.Failures != 1 || state.Recent[0].Code != "invalid_param" {
			h.Errorf("the task stands as %+v", state)
		}
		h.wantRan()
	})
}

func TestARetryOfParkedItemsGoesToTheNodeThatHasTheTask(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		export := task.Task{Name: "export", Action: action.Command{Script: "exit 1"}, Items: &task.Items{
			Select: func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
				return func(yield func(task.Item, error) bool) { yield(task.Item{ID: "7"}, nil) }
			},
		}}
		web1 := h.open("web1", export)
		h.tick(web1)
		h.run(web1, task.Request{Task: "export"})
		export.Action = h.noting("web1")
		h.must(web1.Tasks.Define(h.Context(), export))

		web2 := h.open("web2")
		_, _, err := web2.Tasks.Retry(h.Context(), failure.Filter{Queue: "export"}, "ann")
		h.must(err)
		h.tick(web2)
		h.wantRan()
		h.tick(web1)
		h.wantRan("web1 " + h.today())
	})
}

func TestACallerLearnsThatTheNodeOfItsRunHasDied(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		web1 := h.open("web1", task.Task{Name: "feed", Action: make(runnertest.Gate)})
		stop := h.serve(web1, "feed")
		ticket, err := h.open("web2").Tasks.Start(h.Context(), task.Request{Task: "feed"})
		h.must(err)
		_, err = ticket.Started(h.Context())
		h.must(err)

		stop()
		h.must(node.Of(web1).Leave(h.Context()))

		run, err := ticket.Wait(h.Context())
		h.must(err)
		if run.Status != task.Failed && run.Status != task.Cancelled {
			h.Errorf("the caller got %s", run.Answer())
		}
	})
}

func TestSchedulesAndJobsKeepToTheirLabel(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		spec, err := schedule.Parse("every 1m")
		h.must(err)
		open := func(label string) *runner.Runner {
			r := h.open(label, h.feed(label))
			h.must(r.Jobs.Define(h.Context(), job.Type{Name: "thumb", RunsOn: "web1", Action: runnertest.Nothing}))
			h.must(r.Schedules.Define(h.Context(), schedule.Schedule{Kind: schedule.Task, Name: "feed", Spec: spec}))
			return r
		}
		web1, web2 := open("web1"), open("web2")
		_, err = web2.Jobs.Enqueue(h.Context(), job.Request{Type: "thumb"})
		h.must(err)
		h.clock.Advance(time.Minute)

		if report := h.tick(web2); report != (runner.TickReport{}) {
			h.Errorf("the node without the label did %+v", report)
		}
		if report := h.tick(web1); report != (runner.TickReport{Runs: 1, Jobs: 1}) {
			h.Errorf("the node with the label did %+v", report)
		}
		h.wantRan("web1 " + h.today() + " a")
	})
}

func TestAStoppedHostsTaskIsWatchedUntilItIsForgotten(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		spec, err := schedule.Parse("0 * * * *")
		h.must(err)
		web1 := h.open("web1", h.feed("web1"), task.Task{Name: "prices", Action: runnertest.Nothing})
		h.must(web1.Schedules.Define(h.Context(),
			schedule.Schedule{Kind: schedule.Task, Name: "feed", Spec: spec},
			schedule.Schedule{Kind: schedule.Task, Name: "prices", Spec: spec, Expect: true}))
		stop := h.serve(web1, "feed")
		web2 := h.open("web2")
		if err := web2.Tasks.Forget(h.Context(), "prices"); !errors.Is(err, task.ErrStillDefined) {
			h.Errorf("forgetting a served task gave %v", err)
		}
		stop()
		h.must(web1.Close())

		h.run(web2, task.Request{Task: "prices"})
		h.must(web2.Tasks.Forget(h.Context(), "prices"))
		h.clock.Advance(2 * time.Hour)
		h.tick(web2)
		h.tick(web2)

		h.wantKnown(web2, "feed")
		rung, err := web2.Bell.List(h.Context(), 1, 0, 10)
		h.must(err)
		if len(rung) != 1 || string(rung[0].Kind) != string(event.KindTaskMissed) || !strings.Contains(rung[0].Text, "feed") {
			h.Errorf("the bell has %+v", rung)
		}
		if waiting, err := web2.Tasks.WaitingRequests(h.Context(), ""); err != nil || len(waiting) > 0 {
			h.Errorf("still waiting: %+v, %v", waiting, err)
		}
		if err := web2.Tasks.Forget(h.Context(), "prices"); !errors.Is(err, task.ErrUnknown) {
			h.Errorf("forgetting it again gave %v", err)
		}
	})
}

func TestOnlyServeAndTickChangeATasksStoredSettings(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		key := map[string]task.Param{"key": {Default: "s3cr3t-k3y", Pattern: regexp.MustCompile(`[\w-]+`)}}
		h.tick(h.open("web1", task.Task{Name: "feed", Description: "new", Params: key, Action: runnertest.Nothing}))
		once := h.open("web1",
			task.Task{Name: "feed", Action: runnertest.Nothing}, task.Task{Name: "try", Action: runnertest.Nothing})
		h.must(once.Upkeep(h.Context()))
		h.run(once, task.Request{Task: "feed"})

		web2 := h.open("web2")
		h.wantKnown(web2, "feed")
		stored, err := web2.Tasks.Find(h.Context(), "feed")
		h.must(err)
		if stored.Description != "new" || strings.Contains(stored.Params["key"].Default, "s3cr3t") {
			h.Errorf("the stored task is %+v", stored)
		}
		h.run(web2, task.Request{Task: "feed"})
		h.tick(h.open("web1", task.Task{Name: "feed", Params: key, Action: runnertest.Nothing}))
		state, err := web2.Tasks.State(h.Context(), "feed")
		h.must(err)
		if got := state.Recent[0].Params["key"]; got != "s3cr3t-k3y" {
			h.Errorf("the carried run got the key %q", got)
		}
	})
}

func TestATaskThatItsOwnFileDropsIsRetiredUnlessAnotherHostServesIt(t *testing.T) {
	eachHosts(t, func(h *hosts) {
		shared := task.Task{Name: "shared", Action: runnertest.Nothing}
		stop := h.serve(h.open("web2", shared), "shared")
		h.tick(h.open("web1", shared, task.Task{Name: "own", Action: runnertest.Nothing}))

		next := h.open("web1")
		h.tick(next)
		stop()
		h.must(next.Publish(h.Context()))

		h.wantKnown(next, "shared")
	})
}

package service_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

var fiftyASecond = service.Rate{Count: 50, Per: time.Second}

// busiestSecond is the most calls in any window of a second.
func busiestSecond(calls []call) (most int) {
	slices.SortFunc(calls, func(a, b call) int { return a.at.Compare(b.at) })
	first := 0
	for last, c := range calls {
		for c.at.Sub(calls[first].at) >= time.Second {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func TestTwoNodesShareTheRateAndTheBurst(t *testing.T) {
	const burst, steps = 3, 60
	eachShop(t, service.Service{Rate: fiftyASecond, Burst: burst}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a"})
		s.defineType(job.Type{Name: "b"})
		s.enqueue(40, job.Request{Type: "a"})
		s.enqueue(60, job.Request{Type: "b"})
		s.serve()
		for step := range steps + 1 {
			if step > 0 {
				s.clock.Advance(20 * time.Millisecond)
			}
			s.eventually("the start that is due", func() bool { return len(s.seen()) >= burst+step })
			equal(t, "starts", int64(burst+step), s.status().Starts)
		}
		equal(t, "the busiest second", 49+burst, busiestSecond(s.seen()))

		s.clock.Advance(time.Hour)
		s.eventually("a burst", func() bool { return len(s.seen()) >= 2*burst+steps })
		equal(t, "starts after a quiet hour", 2*burst+steps, s.status().Starts)
	})
}

func TestABacklogGetsTheRateInRealTime(t *testing.T) {
	if !dbtest.Full() {
		t.Skip("it depends on the machine's speed: run make test-full")
	}
	const jobs, items, jitter = 400, 200, 5
	for engine, address := range map[string]func(testing.TB) string{"sqlite": dbtest.SQLite, "mysql": dbtest.MySQL} {
		t.Run(engine, func(t *testing.T) {
			s := openShop(t, address(t), service.Service{Rate: fiftyASecond}, nil)
			s.defineType(job.Type{Name: "a"})
			s.defineTask(task.Task{Name: "export", Items: &task.Items{Select: s.orders(items), Batch: items, Concurrency: 4}})
			s.enqueue(jobs, job.Request{Type: "a"})
			s.serve()
			s.run("export", task.Cron)
			s.eventually("the jobs are done", func() bool { return s.jobs(job.Completed) == jobs })

			calls := s.seen()
			busiest := busiestSecond(calls)
			rate := float64(len(calls)-1) / calls[len(calls)-1].at.Sub(calls[0].at).Seconds()
			t.Logf("%.1f calls a second, and %d in the busiest", rate, busiest)
			if busiest > 50+1+jitter || rate < 0.95*50 {
				t.Fail()
			}
		})
	}
}

func TestATickWaitsForTheRate(t *testing.T) {
	s := openShop(t, dbtest.SQLite(t), service.Service{Rate: fiftyASecond}, nil)
	s.defineType(job.Type{Name: "a"})
	s.enqueue(5, job.Request{Type: "a"})
	equal(t, "calls", 5, len(s.tick()))
}

func TestJobsItemsAndRunsShareTheConcurrency(t *testing.T) {
	eachShop(t, service.Service{Concurrency: 3}, func(t *testing.T, s *shop) {
		open := make(chan struct{})
		s.answers(func(_ http.ResponseWriter, r *http.Request, _ call) int {
			select {
			case <-open:
			case <-r.Context().Done():
			}
			return http.StatusOK
		})
		s.defineType(job.Type{Name: "a"})
		s.defineType(job.Type{Name: "b"})
		s.defineTask(task.Task{Name: "export", Items: &task.Items{Select: s.orders(20), Batch: 20, Concurrency: 2}})
		s.defineTask(task.Task{Name: "sync"})
		s.enqueue(20, job.Request{Type: "a"})
		s.enqueue(20, job.Request{Type: "b"})
		_, err := s.nodes[1].Tasks.Start(t.Context(), task.Request{Task: "export"})
		s.must(err)
		s.eventually("two items are in flight", func() bool { return len(s.seen()) == 2 })
		s.serve()
		s.eventually("a job is in flight", func() bool { return len(s.seen()) >= 3 })
		equal(t, "calls", 3, s.status().Calls)
		equal(t, "jobs that hold a worker", 1, s.jobs(job.Processing))

		close(open)
		equal(t, "a run", task.OK, s.run("sync", task.Cron).Status)
		s.eventually("all is done", func() bool { return s.jobs(job.Completed) == 40 && s.ordersLeft(20) == 0 })
		s.mu.Lock()
		defer s.mu.Unlock()
		equal(t, "the most calls at a time", 3, s.mostInFlight)
	})
}

func TestABacklogOfJobsLeavesARunItsTurn(t *testing.T) {
	eachShop(t, service.Service{Rate: service.Rate{Count: 1, Per: time.Second}}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a"})
		s.defineTask(task.Task{Name: "sync"})
		s.enqueue(5, job.Request{Type: "a"})
		s.serve()
		s.eventually("a job starts", func() bool { return len(s.seen()) == 1 })
		s.clock.Advance(500 * time.Millisecond)
		_, err := s.nodes[0].Tasks.Start(t.Context(), task.Request{Task: "sync"})
		s.must(err)
		s.eventually("the run asks for its turn", func() bool {
			row, err := node.Of(s.nodes[0]).DB.GetService(t.Context(), "erp")
			return err == nil && row.YieldUntil != 0
		})

		s.clock.Advance(500 * time.Millisecond)

		s.eventually("the next call", func() bool { return len(s.seen()) == 2 })
		equal(t, "the next call", "sync", s.seen()[1].Task)
	})
}

func TestTheCallsOfADeadNodeAreFreed(t *testing.T) {
	eachShop(t, service.Service{Concurrency: 2}, func(t *testing.T, s *shop) {
		s.answers(func(_ http.ResponseWriter, r *http.Request, _ call) int {
			<-r.Context().Done()
			return 0
		})
		s.defineType(job.Type{Name: "a"})
		s.defineTask(task.Task{Name: "sync"})
		s.enqueue(1, job.Request{Type: "a"})
		dead := s.nodes[0]
		_, err := dead.Tasks.Start(t.Context(), task.Request{Task: "sync"})
		s.must(err)
		go func() { _, _ = dead.Jobs.Work(t.Context(), 1) }()
		s.eventually("both are in flight", func() bool { return len(s.seen()) == 2 })
		equal(t, "calls", 2, s.status().Calls)

		s.must(node.Of(dead).DB.DeleteNode(t.Context(), node.Of(dead).Membership().ID))
		s.must(s.nodes[1].Upkeep(t.Context()))

		equal(t, "calls", 0, s.status().Calls)
		equal(t, "failures in a row", 0, s.status().Failures)
	})
}

func TestA429HoldsTheWholeServiceAndCostsNoAttempt(t *testing.T) {
	eachShop(t, service.Service{BreakAfter: 1, Probe: 5 * time.Minute}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a", MaxAttempts: 1})
		s.defineTask(task.Task{Name: "export", Items: &task.Items{Select: s.orders(2)}})
		s.answers(func(w http.ResponseWriter, _ *http.Request, _ call) int {
			w.Header().Set("Retry-After", "120")
			return http.StatusTooManyRequests
		})
		s.enqueue(1, job.Request{Type: "a"})
		s.tick()
		s.enqueue(1, job.Request{Type: "a"})
		equal(t, "attempts", 0, s.job(1).Attempts)
		equal(t, "held for", 2*time.Minute, s.status().HeldUntil.Sub(s.clock.Now()))
		equal(t, "reason", task.ServiceBusy, s.run("export", task.Cron).Reason)
		equal(t, "calls during the hold", 0, len(s.tickAfter(time.Minute)))

		s.answers(always(http.StatusTooManyRequests))
		s.clock.Advance(time.Minute)
		equal(t, "message", "0 done, 0 failed, 1 put off", s.run("export", task.Cron).Message)
		equal(t, "held with no Retry-After", 5*time.Minute, s.status().HeldUntil.Sub(s.clock.Now()))

		s.answers(always(http.StatusOK))
		equal(t, "calls after the hold", 2, len(s.tickAfter(5*time.Minute)))
		equal(t, "bell", nil, s.rung())
	})
}

func TestRegisterKeepsStoredSettingsAndANewRateHoldsAtOnce(t *testing.T) {
	eachShop(t, service.Service{Rate: service.Rate{Count: 1, Per: 24 * time.Hour}}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "a"})
		s.enqueue(2, job.Request{Type: "a"})
		equal(t, "calls", 1, len(s.tick()))
		faster := service.Service{Name: "erp", Rate: fiftyASecond}
		s.must(s.nodes[0].Services.Register(t.Context(), faster))
		equal(t, "rate", "1/d", s.status().Rate)
		s.must(s.nodes[0].Services.Define(t.Context(), faster))
		equal(t, "calls", 1, len(s.tick()))
	})
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	s := openShop(t, dbtest.SQLite(t), service.Service{}, nil)
	r := s.nodes[0]
	for want, bad := range map[string]service.Service{
		"burst needs a rate": {Name: "a", Burst: 2},
		"a rate is":          {Name: "a", Rate: service.Rate{Count: 1, Per: 7 * time.Second}},
		"cannot be negative": {Name: "a", Probe: -1},
		"down_on has":        {Name: "a", DownOn: []string{""}},
	} {
		if err := r.Services.Define(t.Context(), bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, err := range []error{
		r.Jobs.Define(t.Context(), job.Type{Name: "a", Action: s.erp, Service: "crm"}),
		r.Tasks.Define(t.Context(), task.Task{Name: "a", Action: s.erp, Service: "crm"}),
		r.Services.SetPaused(t.Context(), "crm", true),
	} {
		if !errors.Is(err, service.ErrUnknown) {
			t.Errorf("got %v, want ErrUnknown", err)
		}
	}
}

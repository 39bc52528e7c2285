package service_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	probe     = 30 * time.Second
	rangDown  = "CRON_SERVICE_DOWN"
	rangUp    = "CRON_SERVICE_RECOVERED"
	longDelay = 24 * time.Hour
)

var breaksAtOnce = service.Service{BreakAfter: 1}

func TestABacklogOfJobsAndItemsSurvivesAnOutage(t *testing.T) {
	const itemsAtATime, probes = 4, 5
	backlog := size(100, 5000)
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "payment", MaxAttempts: 2, Backoff: []time.Duration{longDelay}})
		s.defineTask(task.Task{Name: "export", Timeout: action.NoTimeout, Items: &task.Items{
			Select: s.orders(backlog), Batch: backlog, Concurrency: itemsAtATime,
			Backoff: []time.Duration{longDelay}, ExhaustedAfter: 2,
		}})
		s.everyHour("export")
		s.clock.Advance(time.Hour)
		s.enqueue(backlog, job.Request{Type: "payment"})
		s.answers(always(http.StatusServiceUnavailable))
		s.serve()

		quiet := func() bool { status := s.status(); return status.State == service.Down && status.Calls == 0 }
		s.eventually("the service is down", quiet)
		equal(t, "bell", []string{rangDown}, s.rung())
		failed := len(s.seen())
		if most := 10 + 2*workers + itemsAtATime; failed > most {
			t.Fatalf("%d calls before the service was down, want at most %d", failed, most)
		}
		for i := range probes {
			s.clock.Advance(10 * time.Minute)
			s.eventually("a probe fails", func() bool { return len(s.seen()) > failed+i && quiet() })
		}
		equal(t, "calls", failed+probes, len(s.seen()))

		s.answers(always(http.StatusOK))
		s.clock.Advance(probe)
		s.eventually("the service is up", func() bool { return s.status().State == service.Up })
		s.eventually("the jobs are done", func() bool { return s.jobs(job.Completed) == backlog })
		s.eventually("the items are done", func() bool { return s.ordersLeft(backlog) == 0 && len(s.parked()) == 0 })
		equal(t, "calls", failed+probes+2*backlog, len(s.seen()))
		equal(t, "bell", []string{rangDown, rangUp}, s.rung())
	})
}

func TestOrdersThatAlwaysTimeOutNeverStopTheHealthyOnes(t *testing.T) {
	const oneIn = 5
	broken := size(40, 200)
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		// Belfry's own timeout makes the test depend on the machine's speed, so in the small size the gateway's comes first.
		timeout, gatewayTimeout := time.Hour, 50*time.Millisecond
		if dbtest.Full() {
			timeout, gatewayTimeout = time.Second, time.Hour
		}
		s.defineType(job.Type{Name: "order", Timeout: timeout, Backoff: []time.Duration{time.Hour}, FailingAfter: job.NoAlert})
		s.answers(func(_ http.ResponseWriter, r *http.Request, c call) int {
			if c.JobID%oneIn != 0 || c.JobID > int64(broken*oneIn) {
				return http.StatusOK
			}
			select {
			case <-r.Context().Done():
			case <-time.After(gatewayTimeout):
			}
			return http.StatusGatewayTimeout
		})
		s.enqueue(broken*oneIn, job.Request{Type: "order"})
		s.serve()
		healthy := broken * (oneIn - 1)
		settled := func(completed, calls int) func() bool {
			return func() bool {
				return len(s.seen()) == calls && s.jobs(job.Completed) == completed && s.status().Calls == 0
			}
		}
		s.eventually("each order is tried", settled(healthy, broken*oneIn))

		s.clock.Advance(time.Hour)
		s.eventually("the broken orders are retried together", settled(healthy, broken*oneIn+broken))
		s.enqueue(broken, job.Request{Type: "order"})

		// The clock stands still, so these wait for no probe.
		s.eventually("new orders are done", settled(healthy+broken, broken*oneIn+2*broken))
		equal(t, "bell", nil, s.rung())
	})
}

func jobIDs(calls []call) (ids []int64) {
	for _, c := range calls {
		ids = append(ids, c.JobID)
	}
	return ids
}

func TestTheProbeIsTheJobLeastRecentlyTriedAndCostsNoAttempt(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "urgent", Priority: new(0), Backoff: []time.Duration{longDelay}})
		s.defineType(job.Type{Name: "other"})
		s.answers(always(http.StatusBadGateway))
		s.enqueue(1, job.Request{Type: "urgent"})
		s.tick()
		s.enqueue(1, job.Request{Type: "urgent", MaxAttempts: 1})
		s.enqueue(1, job.Request{Type: "urgent"})
		s.enqueue(1, job.Request{Type: "other"})

		equal(t, "calls before the probe is due", 0, len(s.tickAfter(probe-time.Second)))
		var probes []int64
		for range 6 {
			probes = append(probes, jobIDs(s.tickAfter(probe))...)
		}

		equal(t, "probes", []int64{3, 4, 1, 3, 4, 1}, probes)
		equal(t, "attempts of the job that met the outage", 1, s.job(1).Attempts)
		equal(t, "attempts of a probe", 0, s.job(3).Attempts)
		s.answers(always(http.StatusOK))
		s.tickAfter(probe)
		equal(t, "completed by the tick that found it up", 4, s.jobs(job.Completed))
	})
}

func TestALastAttemptIsAProbeOnlyAsALastResortAndCounts(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.knockDown()
		s.defineType(job.Type{Name: "once", MaxAttempts: 1})
		s.enqueue(2, job.Request{Type: "once"})
		equal(t, "calls when other work could still come", 0, len(s.tickAfter(probe)))
		equal(t, "probes", []int64{1}, jobIDs(s.tickAfter(probe)))
		equal(t, "status", job.Failed, s.job(1).Status)

		s.defineTask(task.Task{Name: "book", OncePerDate: task.OnceAny})
		s.clock.Advance(probe)
		equal(t, "reason", task.ServiceDown, s.run("book", task.Cron).Reason)
		s.clock.Advance(probe)
		equal(t, "code", "http_503", s.run("book", task.Cron).Code)
		s.answers(always(http.StatusOK))
		s.tickAfter(2 * probe)
		equal(t, "reason", task.AlreadyRan, s.run("book", task.Cron).Reason)
	})
}

func TestAProbeThatTimesOutCostsAnAttemptAndKeepsItsBackoff(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.knockDown()
		s.answers(func(_ http.ResponseWriter, r *http.Request, _ call) int {
			<-r.Context().Done()
			return 0
		})
		s.defineType(job.Type{Name: "slow", Timeout: 20 * time.Millisecond, Backoff: []time.Duration{longDelay}})
		s.enqueue(1, job.Request{Type: "slow"})
		s.tickAfter(probe)
		s.tickAfter(probe)
		equal(t, "code", action.CodeTimeout, s.job(1).Code)
		equal(t, "attempts", 1, s.job(1).Attempts)
	})
}

func TestOnlyCodesOfDownOnMakeAStreak(t *testing.T) {
	eachShop(t, service.Service{BreakAfter: 2, DownOn: []string{"http_503", "locked"}}, func(t *testing.T, s *shop) {
		s.defineTask(task.Task{Name: "ping"})
		for i, step := range []struct {
			status   int
			body     string
			failures int
		}{
			{503, "", 1}, {500, "", 0}, {502, "", 0},
			{503, `{"code":"maintenance"}`, 1}, {200, `{"status":"error","code":"locked"}`, 2},
		} {
			s.answers(func(w http.ResponseWriter, _ *http.Request, _ call) int {
				w.WriteHeader(step.status)
				_, _ = w.Write([]byte(step.body))
				return 0
			})
			s.run("ping", task.Cron)
			if got := s.status().Failures; got != step.failures {
				t.Fatalf("step %d: %d failures in a row, want %d", i, got, step.failures)
			}
		}
		equal(t, "state", service.Down, s.status().State)

		s.must(s.nodes[0].Services.Define(t.Context(), service.Service{Name: "erp", BreakAfter: service.NeverBreak}))
		equal(t, "state with break_after: none", service.Up, s.status().State)
	})
}

func TestACallFromBeforeAChangeDoesNotUndoIt(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "slow", Backoff: []time.Duration{longDelay}})
		replies := map[int64]chan int{1: make(chan int), 2: make(chan int)}
		s.answers(func(_ http.ResponseWriter, _ *http.Request, c call) int { return <-replies[c.JobID] })
		s.enqueue(2, job.Request{Type: "slow"})
		s.serve()
		s.eventually("both are in flight", func() bool { return len(s.seen()) == 2 })
		s.knockDown()

		replies[1] <- http.StatusOK
		s.eventually("the first is done", func() bool { return s.jobs(job.Completed) == 1 })
		equal(t, "state after an old success", service.Down, s.status().State)

		s.answers(always(http.StatusOK))
		equal(t, "Run now", task.OK, s.run("ping", task.Manual).Status)
		replies[2] <- http.StatusServiceUnavailable
		s.eventually("the second is retried at once", func() bool { return s.jobs(job.Completed) == 2 })
		equal(t, "bell", []string{rangDown, rangUp}, s.rung())
	})
}

func TestTriggersAreSkippedUnlessTheyAreTheProbe(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.knockDown()
		s.defineTask(task.Task{Name: "sync"})
		ends := func(trigger task.Trigger) string {
			run := s.run("sync", trigger)
			return string(run.Status) + " " + run.Reason
		}
		equal(t, "a trigger", "skipped service_down", ends(task.Cron))
		equal(t, "Run now", "error service_down", ends(task.Manual))
		s.clock.Advance(probe)
		equal(t, "a trigger as the probe", "error service_down", ends(task.Cron))
		equal(t, "the next trigger", "skipped service_down", ends(task.Cron))
		equal(t, "calls", 3, len(s.seen()))
		s.answers(always(http.StatusOK))
		equal(t, "Run now", "ok ", ends(task.Manual))
		equal(t, "bell", []string{rangDown, rangUp}, s.rung())
	})
}

func TestABrokenJobCannotKeepAnUntriedTriggerFromProbing(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "broken"})
		s.defineTask(task.Task{Name: "sync"})
		s.answers(always(http.StatusServiceUnavailable))
		s.enqueue(1, job.Request{Type: "broken"})
		s.tick()
		equal(t, "probes", 1, len(s.tickAfter(probe)))
		s.answers(always(http.StatusOK))
		equal(t, "the trigger", task.OK, s.run("sync", task.Cron).Status)
	})
}

func TestARunWithNothingToDoReturnsTheProbe(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.knockDown()
		s.defineTask(task.Task{Name: "idle", Items: &task.Items{Select: s.orders(0)}})
		s.answers(always(http.StatusOK))
		s.clock.Advance(probe)
		equal(t, "message", "nothing to do", s.run("idle", task.Cron).Message)
		equal(t, "the next trigger", task.OK, s.run("ping", task.Cron).Status)
	})
}

func TestAScheduledRunStaysDueThroughFailedProbesAndIsNotMissed(t *testing.T) {
	eachShop(t, service.Service{BreakAfter: 1, Probe: 10 * time.Minute}, func(t *testing.T, s *shop) {
		s.defineTask(task.Task{Name: "sync"})
		s.everyHour("sync")
		s.clock.Advance(59 * time.Minute)
		s.knockDown()
		equal(t, "calls while it is down", 0, len(s.tickAfter(9*time.Minute)))
		equal(t, "probes", 1, len(s.tickAfter(time.Minute)))
		s.answers(always(http.StatusOK))
		equal(t, "runs after the recovery", 1, len(s.tickAfter(10*time.Minute)))
		equal(t, "further runs", 0, len(s.tickAfter(time.Minute)))
		equal(t, "bell", []string{rangDown, rangUp}, s.rung())
	})
}

func TestOnlyWhatTheOutageDelayedIsDueAfterIt(t *testing.T) {
	eachShop(t, service.Service{BreakAfter: 3}, func(t *testing.T, s *shop) {
		backoff := []time.Duration{longDelay}
		s.defineType(job.Type{Name: "order", Backoff: backoff})
		s.defineTask(task.Task{Name: "export", Items: &task.Items{Select: s.orders(1), Backoff: backoff}})
		s.defineTask(task.Task{Name: "sync"})
		s.defineTask(task.Task{Name: "ping"})
		s.everyHour("sync", 50*time.Minute)
		for _, status := range []int{http.StatusServiceUnavailable, http.StatusInternalServerError} {
			s.answers(always(status))
			s.enqueue(1, job.Request{Type: "order"})
			s.tickAfter(time.Minute)
		}
		s.answers(always(http.StatusServiceUnavailable))
		s.enqueue(1, job.Request{Type: "order"})
		s.tickAfter(time.Hour)
		s.run("export", task.Cron)
		equal(t, "state", service.Down, s.status().State)

		s.answers(always(http.StatusOK))
		s.run("ping", task.Manual)

		calls := s.tick()
		equal(t, "jobs tried, after the schedule's retry", []int64{0, 3}, jobIDs(calls))
		equal(t, "the run's attempt", 2, calls[0].Attempt)
		equal(t, "items", "1 done, 0 failed", s.run("export", task.Cron).Message)
	})
}

func TestItemsAreNotTriedInAnOutageAndProbeInTurn(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.defineTask(task.Task{Name: "export", Items: &task.Items{Select: s.orders(3), Backoff: []time.Duration{longDelay}}})
		s.answers(always(http.StatusServiceUnavailable))
		equal(t, "warning", "the other items were not tried: the service erp is down", s.run("export", task.Cron).Warning)
		for range 4 {
			s.clock.Advance(probe)
			equal(t, "code", "http_503", s.run("export", task.Cron).Code)
		}
		calls := s.seen()
		var tried []string
		for _, c := range calls {
			tried = append(tried, c.ItemID)
		}
		equal(t, "items tried", []string{"1", "2", "3", "1", "2"}, tried)
		equal(t, "a probe's idempotency key", calls[1].key, calls[4].key)
		attempts := map[string]int{}
		for _, item := range s.parked() {
			attempts[item.ItemID] = item.Attempts
		}
		equal(t, "attempts", map[string]int{"1": 1, "2": 0, "3": 0}, attempts)

		s.answers(always(http.StatusOK))
		s.clock.Advance(probe)
		equal(t, "message", "3 done, 0 failed", s.run("export", task.Cron).Message)
	})
}

func TestARetryOfParkedItemsIsOneProbeAndLeavesTheRestDue(t *testing.T) {
	eachShop(t, breaksAtOnce, func(t *testing.T, s *shop) {
		s.defineTask(task.Task{Name: "export", Items: &task.Items{Select: s.orders(3), Concurrency: 3}})
		s.answers(always(http.StatusGone))
		s.run("export", task.Cron)
		s.knockDown()

		_, tickets, err := s.nodes[0].Tasks.Retry(t.Context(), failure.Filter{Queue: "export"}, "ann")
		s.must(err)
		_, err = tickets[0].Wait(t.Context())
		s.must(err)

		equal(t, "calls", 5, len(s.seen()))
		s.answers(always(http.StatusOK))
		s.clock.Advance(probe)
		equal(t, "message", "3 done, 0 failed", s.run("export", task.Cron).Message)
	})
}

func TestAPausedServiceGetsNoCallUntilItIsResumed(t *testing.T) {
	eachShop(t, service.Service{}, func(t *testing.T, s *shop) {
		s.defineType(job.Type{Name: "order"})
		s.defineTask(task.Task{Name: "sync"})
		s.everyHour("sync")
		s.enqueue(2, job.Request{Type: "order"})
		s.must(s.nodes[0].Services.SetPaused(t.Context(), "ERP", true))

		equal(t, "calls", 0, len(s.tickAfter(90*time.Minute)))
		equal(t, "reason", task.ServicePaused, s.run("sync", task.Manual).Reason)
		equal(t, "state", service.Paused, s.status().State)
		equal(t, "pending", 2, s.status().PendingJobs)

		s.must(s.nodes[0].Services.SetPaused(t.Context(), "erp", false))
		equal(t, "calls", 3, len(s.tick()))
		equal(t, "bell", nil, s.rung())
	})
}

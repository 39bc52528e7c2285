package job_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// asTold ends as its payload says.
type asTold struct{}

func (asTold) Do(_ context.Context, in action.Input) action.Outcome {
	switch string(in.Payload) {
	case `"fail"`:
		return action.Outcome{Status: action.Failed, Code: "connection", Message: "connection refused"}
	case `"later"`:
		return action.Outcome{Status: action.Later}
	case `"release"`:
		return action.Outcome{Status: action.Later, UsesAttempt: true}
	}
	return action.Outcome{Status: action.OK}
}

func (q queue) addTold(n int, what string) {
	for range n {
		q.add(job.Request{Type: "mail", Payload: []byte(`"` + what + `"`)})
	}
}

func (q queue) workTold(n int, what string) {
	q.addTold(n, what)
	q.work()
}

// wantRung compares the notifications about whole queues, oldest first.
func (q queue) wantRung(want ...string) {
	q.t.Helper()
	var rung []string
	for _, text := range q.notifications() {
		if strings.HasPrefix(text, "CRON_QUEUE_") {
			rung = append([]string{text}, rung...)
		}
	}
	equal(q.t, "the bell", want, rung)
}

func (q queue) watchAfter(d time.Duration) {
	q.Clock.Advance(d)
	q.Must(q.Node.Node().Watch(q.t.Context()))
}

func TestAStreakOfFailuresRingsOnceOverAllNodes(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		other := queue{runnertest.Open(t, q.Address), t}
		mail := job.Type{Name: "mail", Action: asTold{}}
		q.define(mail)
		other.define(mail)
		q.workTold(10, "fail")
		other.workTold(9, "fail")
		q.wantRung()

		other.workTold(1, "fail")
		q.workTold(25, "fail")
		const failing = "CRON_QUEUE_FAILING /jobs?type=mail 20 jobs of mail failed in a row. The last error: connection refused"
		q.wantRung(failing)

		other.workTold(2, "ok")
		q.workTold(1, "ok")
		q.wantRung(failing, "CRON_QUEUE_RECOVERED /jobs?type=mail mail works again after 45 failed jobs.")
	})
}

func TestOnlyFirstAttemptsThatFailInARowCount(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "mail", Action: asTold{}, FailingAfter: 3})
		q.workTold(2, "fail")
		q.workTold(1, "ok")
		q.workTold(2, "fail")
		q.workTold(3, "later")
		q.workTold(3, "release")
		q.Clock.Advance(time.Minute)
		equal(t, "retries", 10, q.work())
		q.wantRung()

		q.workTold(1, "fail")
		q.wantRung("CRON_QUEUE_FAILING /jobs?type=mail 3 jobs of mail failed in a row. The last error: connection refused")
	})
}

func TestNoAlertKeepsATypeQuiet(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "mail", Action: asTold{}, FailingAfter: job.NoAlert, AlertWait: job.NoAlert})
		q.workTold(25, "fail")
		without := queue{runnertest.Open(t, q.Address), t}
		without.watchAfter(48 * time.Hour)
		q.workTold(1, "ok")
		q.wantRung()
	})
}

const caughtUp = "CRON_QUEUE_RECOVERED /jobs?type=mail mail has caught up with its backlog."

func TestABacklogRingsOnceAndEndsWhenTheWaitHasHalved(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "mail", Action: asTold{}})
		q.addTold(1, "ok")
		q.watchAfter(20 * time.Minute)
		q.addTold(1, "ok")
		q.watchAfter(40*time.Minute - time.Second)
		q.wantRung()

		q.watchAfter(time.Second)
		queue{runnertest.Open(t, q.Address), t}.watchAfter(2 * time.Hour)
		const backlog = "CRON_QUEUE_BACKLOG /jobs?status=pending&type=mail " +
			"A job of mail has waited 1 hour to start: 2 pending, 0 processing."
		q.wantRung(backlog)

		_, err := q.Tick(t.Context(), 1)
		q.Must(err)
		q.wantRung(backlog)
		_, err = q.Tick(t.Context(), 1)
		q.Must(err)
		q.watchAfter(time.Hour)
		q.wantRung(backlog, caughtUp)
	})
}

func TestAWaitCountsFromTheEndOfAPause(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "mail", Action: asTold{}, AlertWait: 10 * time.Minute})
		q.Must(q.Jobs.SetPaused(t.Context(), "mail", true))
		q.addTold(1, "ok")
		q.watchAfter(time.Hour)
		q.Must(q.Jobs.SetPaused(t.Context(), "mail", false))
		q.watchAfter(9 * time.Minute)
		q.wantRung()

		// This node has no such type, and goes by the stored alert_wait.
		queue{runnertest.Open(t, q.Address), t}.watchAfter(70 * time.Minute)
		q.wantRung("CRON_QUEUE_BACKLOG /jobs?status=pending&type=mail " +
			"A job of mail has waited 1 hour to start: 1 pending, 0 processing. No node works this type.")
	})
}

func TestAWaitForAnEarlierJobIsNoBacklog(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "mail", Action: asTold{}, MaxAttempts: 1})
		first := q.add(job.Request{Type: "mail", OrderKey: "1042", Payload: []byte(`"fail"`)})
		q.add(job.Request{Type: "mail", OrderKey: "1042"})
		q.work()
		q.watchAfter(3 * time.Hour)
		_, err := q.Jobs.Cancel(t.Context(), job.Filter{IDs: []int64{first}})
		q.Must(err)
		q.watchAfter(59 * time.Minute)
		q.wantRung()

		q.watchAfter(time.Minute)
		q.wantRung("CRON_QUEUE_BACKLOG /jobs?status=pending&type=mail " +
			"A job of mail has waited 1 hour to start: 1 pending, 0 processing.")
	})
}

package job_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// scripted gives its outcomes in turn, the last one repeating, and keeps its inputs. It takes one job at a time.
type scripted struct {
	outcomes []action.Outcome
	inputs   []action.Input
}

func answering(outcomes ...action.Outcome) *scripted { return &scripted{outcomes: outcomes} }

func (s *scripted) Do(_ context.Context, in action.Input) action.Outcome {
	s.inputs = append(s.inputs, in)
	return s.outcomes[min(len(s.inputs), len(s.outcomes))-1]
}

// state is a job's status, attempts, code and the time until it is due.
func (q queue) state(id int64) string {
	j := q.get(id)
	return fmt.Sprintf("%s %d/%d %q %s", j.Status, j.Attempts, j.MaxAttempts, j.Code, j.ScheduledAt.Sub(q.Clock.Now()))
}

func (q queue) history(id int64) (lines []string) {
	attempts, err := q.Jobs.Attempts(q.t.Context(), id)
	q.Must(err)
	for _, a := range attempts {
		lines = append(lines, fmt.Sprint(a.Number, " ", a.Status, " ", a.Message))
	}
	return lines
}

func (q queue) workAfter(d time.Duration) {
	q.t.Helper()
	q.Clock.Advance(d)
	equal(q.t, "started", 1, q.work())
}

func TestLaterUsesNoAttemptAndIsNoError(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", MaxAttempts: 1, Action: answering(
			action.Outcome{Status: action.Later, RetryIn: new(30 * time.Second)},
			action.Outcome{Status: action.Later, Message: "not paid yet"},
			action.Outcome{Status: action.OK})})
		id := q.add(job.Request{Type: "a"})
		since := q.Clock.Now()

		q.workAfter(0)
		equal(t, "with retry_in", `pending 0/1 "" 30s`, q.state(id))
		q.workAfter(30 * time.Second)
		equal(t, "without", `pending 0/1 "" 1m0s`, q.state(id))
		equal(t, "since", &since, q.get(id).LaterSince)
		equal(t, "history", []string{"1 later not paid yet"}, q.history(id))

		q.workAfter(time.Minute)
		equal(t, "in the end", `completed 1/1 "" 0s`, q.state(id))
		equal(t, "history", []string{"1 ok "}, q.history(id))
	})
}

func TestLaterForTooLongIsAnErrorUntilAPersonRetries(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		notYet := answering(action.Outcome{Status: action.Later, RetryIn: new(time.Second), Message: "not paid yet"})
		q.define(job.Type{Name: "a", MaxAttempts: 2, Action: notYet})
		id := q.add(job.Request{Type: "a"})

		q.workAfter(0)
		q.workAfter(24*time.Hour - time.Second)
		equal(t, "just before", `pending 0/2 "" 1s`, q.state(id))
		q.workAfter(time.Second)
		equal(t, "after a day", `pending 1/2 "gave_up" 1m0s`, q.state(id))
		q.workAfter(time.Minute)
		equal(t, "once more", `failed 2/2 "gave_up" 0s`, q.state(id))
		equal(t, "error", "still not ready after 24h0m0s: not paid yet", q.get(id).LastError)

		_, err := q.Jobs.Retry(t.Context(), job.Filter{Status: job.Failed})
		q.Must(err)
		retriedAt := q.Clock.Now()
		q.workAfter(time.Minute)
		equal(t, "after a retry", `pending 2/3 "gave_up" 1s`, q.state(id))
		q.workAfter(time.Second)
		equal(t, "retried, before", nil, notYet.inputs[3].Retried)
		equal(t, "retried, two calls after", &action.Retry{At: retriedAt, FirstAttempt: 3}, notYet.inputs[5].Retried)
	})
}

func TestRetryingAWaitingJobStartsItsTimeAfresh(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		notYet := answering(action.Outcome{Status: action.Later, RetryIn: new(time.Second)})
		q.define(job.Type{Name: "a", MaxAttempts: 2, Backoff: []time.Duration{time.Minute}, Action: notYet})
		id := q.add(job.Request{Type: "a"})
		q.workAfter(0)
		q.workAfter(24 * time.Hour)
		equal(t, "after a day", `pending 1/2 "gave_up" 1m0s`, q.state(id))

		_, err := q.Jobs.Retry(t.Context(), job.Filter{IDs: []int64{id}})
		q.Must(err)
		q.workAfter(0)

		equal(t, "after a retry", `pending 1/2 "gave_up" 1s`, q.state(id))
	})
}

func TestAWorkerDecidesAttemptsDelayAndPayload(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		worker := answering(
			action.Outcome{
				Status: action.Failed, Code: "x", MaxAttempts: 4, RetryIn: new(time.Second), NextPayload: []byte("[1, 2]"),
			},
			action.Outcome{Status: action.Later, UsesAttempt: true, RetryIn: new(48 * time.Hour)})
		q.define(job.Type{Name: "a", MaxAttempts: 1, Action: worker})
		id := q.add(job.Request{Type: "a"})

		q.workAfter(0)
		equal(t, "after the error", `pending 1/4 "x" 1s`, q.state(id))
		q.workAfter(time.Second)
		q.workAfter(48 * time.Hour)
		equal(t, "after two releases", `pending 3/4 "x" 48h0m0s`, q.state(id))
		q.workAfter(48 * time.Hour)
		equal(t, "after a release at the last attempt", `failed 4/4 "gave_up" 0s`, q.state(id))

		var got []string
		for _, in := range worker.inputs {
			got = append(got, fmt.Sprintf("%d/%d %s", in.Attempt, in.MaxAttempts, in.Payload))
		}
		equal(t, "inputs", []string{"1/1 {}", "2/4 [1,2]", "3/4 [1,2]", "4/4 [1,2]"}, got)
	})
}

func TestNextPayloadAtAJobsEnd(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		for want, outcome := range map[string]action.Outcome{
			`failed x [1]`:                   {Status: action.Failed, Code: "x", Permanent: true, NextPayload: []byte("[1]")},
			`failed invalid_next_payload {}`: {Status: action.Later, NextPayload: []byte("[1")},
			`completed  {}`:                  {Status: action.OK, NextPayload: []byte("[1")},
		} {
			q.define(job.Type{Name: "a", Action: answering(outcome)})
			id := q.add(job.Request{Type: "a"})
			q.work()
			j := q.get(id)
			equal(t, "job", want, fmt.Sprintf("%s %s %s", j.Status, j.Code, j.Payload))
		}
	})
}

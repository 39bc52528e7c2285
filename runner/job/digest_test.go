package job_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

var refusing = job.Type{Name: "mail", MaxAttempts: 1, Action: action.Func(func(_ context.Context, in action.Input) error {
	return fmt.Errorf("refusal %d", in.JobID)
})}

func (q queue) notifications() (texts []string) {
	list, err := q.Bell.List(q.t.Context(), 0, 0, 10)
	q.Must(err)
	for _, n := range list {
		texts = append(texts, fmt.Sprintf("%s %s %s", n.Kind, n.URL, n.Text))
	}
	return texts
}

func TestFailedJobsNotifyOnceInTenMinutes(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(refusing)
		for range 3 {
			q.add(job.Request{Type: "mail"})
			q.work()
		}
		q.After(10*time.Minute - time.Second)
		const first = "CRON_JOB_FAILED /jobs/1 1 job of mail failed. Job 1: refusal 1"
		equal(t, "the bell", []string{first}, q.notifications())

		q.Must(q.Close())
		q = queue{runnertest.Open(t, q.Address), t}
		q.After(10 * time.Minute)
		q.After(time.Hour)
		const second = "CRON_JOB_FAILED /jobs?digest=1772453400000000&status=failed&type=mail " +
			"2 jobs of mail failed. The last was job 3: refusal 3"
		equal(t, "the bell", []string{second, first}, q.notifications())
	})
}

func TestSearchErrorsOnlySeesNoPayloadOrKey(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(refusing)
		q.add(job.Request{Type: "mail", UniqueKey: "order", Payload: []byte(`"buyer"`)})
		q.work()
		for search, want := range map[string]int{"REFUSAL": 1, "1": 1, "buyer": 0, "order": 0} {
			n, err := q.Jobs.Count(t.Context(), job.Filter{Search: search, SearchErrorsOnly: true})
			q.Must(err)
			equal(t, search, want, n)
		}
	})
}

func TestIdempotencyKeysDifferBetweenInstallations(t *testing.T) {
	var keys [2][]string
	for i := range keys {
		q := queue{runnertest.Open(t, "sqlite:"+t.TempDir()+"/belfry.db"), t}
		noteKey := action.Func(func(_ context.Context, in action.Input) error {
			keys[i] = append(keys[i], in.IdempotencyKey)
			return errors.New("not yet")
		})
		q.define(job.Type{Name: "mail", MaxAttempts: 2, Backoff: []time.Duration{0}, Action: noteKey})
		q.Clock.Advance(time.Duration(i) * time.Microsecond)
		q.add(job.Request{Type: "mail"})
		q.work()
	}
	if len(keys[0]) != 2 || keys[0][0] != keys[0][1] || keys[0][0] == keys[1][0] {
		t.Errorf("keys by installation and attempt: %q", keys)
	}
}

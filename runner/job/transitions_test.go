package job_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestARetryThatMergesMakesItsTwinDue(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(refusing)
		failed := q.add(job.Request{Type: "mail", UniqueKey: "k"})
		q.work()
		twin := q.add(job.Request{Type: "mail", UniqueKey: "k", Delay: 24 * time.Hour})
		q.work()

		report, err := q.Jobs.Retry(t.Context(), job.Filter{IDs: []int64{failed}})

		q.Must(err)
		equal(t, "merges", []job.Merge{{ID: failed, Into: twin}}, report.Merged)
		equal(t, "the twin's due time", q.Clock.Now(), q.get(twin).ScheduledAt)
		equal(t, "started", 1, q.work())
	})
}

func TestACancelOutlivesTheJobsNode(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: make(runnertest.Gate)})
		q.serve()
		id := q.add(job.Request{Type: "a"})
		q.await(id, job.Processing)
		other := queue{runnertest.Open(t, q.Address), t}

		_, err := other.Jobs.Cancel(t.Context(), job.Filter{IDs: []int64{id}})
		q.Must(err)
		q.Must(q.Close())

		equal(t, "status", job.Cancelled, other.get(id).Status)
	})
}

func TestAJobThatWentWellInSilenceNamesItsNode(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing})
		id := q.add(job.Request{Type: "a"})
		q.work()
		equal(t, "node", q.Node.Node().Name, q.get(id).Node)
	})
}

package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestInboxRowsBecomeJobsOrSayWhyNot(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Priority: new(7), MaxAttempts: 4, Action: runnertest.Nothing})
		for _, values := range []string{
			`'a', '{"order": 7}', NULL, NULL, NULL`, `'A', NULL, 42, 1, 60`, `'a', '{}', '42', NULL, 60`,
			`'later', '{}', NULL, NULL, NULL`, `'a', 'order=7', NULL, NULL, NULL`,
			`'a', '{}', NULL, 999, NULL`, `'no name', '{}', NULL, NULL, NULL`,
		} {
			q.Exec("INSERT INTO belfry_inbox (type, payload, unique_key, priority, delay_seconds) VALUES (" + values + ")")
		}

		q.work()

		jobs, err := q.Jobs.List(t.Context(), job.Filter{}, 0, 10)
		q.Must(err)
		var got []string
		for _, j := range jobs {
			got = append(got, fmt.Sprintf("%s %s %s %d/%d %.42s",
				j.Type, j.Status, j.Payload, j.Priority, j.MaxAttempts, j.LastError))
		}
		equal(t, "jobs", []string{
			`later pending {} 100/10 `, `a pending {} 1/4 `, `a completed {"order":7} 7/4 `,
			`belfry.invalid failed {} 100/10 from belfry_inbox: "no name" is not a vali`,
			`a failed {} 7/4 from belfry_inbox: priority is 0 to 255, n`,
			`a failed "order=7" 7/4 from belfry_inbox: payload is not JSON: in`,
		}, got)
		report, err := q.Jobs.Retry(t.Context(), job.Filter{Status: job.Failed})
		q.Must(err)
		equal(t, "retry of jobs that were never fit to run", job.Report{Unchanged: 3}, report)
		stats, err := q.Jobs.Stats(t.Context())
		q.Must(err)
		equal(t, "the type that no node has", job.Stats{Type: "later", Pending: 1, OldestDue: new(q.Clock.Now())}, stats[2])
	})
}

func TestJobInTheCallersTransactionExistsOnlyIfItCommits(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing})
		for want, commit := range []bool{false, true} {
			tx, err := dbtest.Pool(t, q.Address).Begin()
			q.Must(err)
			q.Must(q.Jobs.EnqueueTx(t.Context(), tx, job.Request{Type: "a"}))
			if commit {
				q.Must(tx.Commit())
			} else {
				q.Must(tx.Rollback())
			}
			equal(t, "started", want, q.work())
		}
	})
}

func TestOpenTransactionHoldsUpNoOtherInboxRow(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.MySQL(t)), t}
	q.define(job.Type{Name: "a", Action: runnertest.Nothing})
	slow, err := dbtest.Pool(t, q.Address).Begin()
	q.Must(err)
	// Its rows stand before, between and behind the others, which are most of the table.
	for range 2 {
		q.Must(q.Jobs.EnqueueTx(t.Context(), slow, job.Request{Type: "a"}))
		q.Exec("INSERT INTO belfry_inbox (type) VALUES ('a')" + strings.Repeat(", ('a')", 19))
	}
	q.Must(q.Jobs.EnqueueTx(t.Context(), slow, job.Request{Type: "a"}))

	equal(t, "started meanwhile", 40, q.work())
	q.Must(slow.Commit())
	equal(t, "started after the late commit", 3, q.work())
}

func TestLongInboxPayloadsArriveWhole(t *testing.T) {
	eachQueue(t, func(t *testing.T, q queue) {
		q.define(job.Type{Name: "a", Action: runnertest.Nothing})
		payload := `"` + strings.Repeat("á", 5000) + `"`
		q.Exec("INSERT INTO belfry_inbox (type, payload) VALUES ('a', '" + payload + "')")
		q.work()
		equal(t, "payload", payload, string(q.get(1).Payload))
	})
}

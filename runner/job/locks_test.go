package job_test

import (
	"database/sql"
	"errors"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
)

func (q queue) lockType(name string) *sql.Tx {
	tx, err := dbtest.Pool(q.t, q.Address).Begin()
	q.Must(err)
	q.t.Cleanup(func() { _ = tx.Rollback() })
	_, err = tx.Exec("UPDATE belfry_job_types SET paused = paused WHERE name = ?", name)
	q.Must(err)
	return tx
}

// awaitLockWait returns once a statement waits for a type's row with no limit.
func (q queue) awaitLockWait() {
	pool := dbtest.Pool(q.t, q.Address)
	dbtest.Eventually(q.t, "a transaction waits for the type", func() bool {
		var waiting int
		q.Must(pool.QueryRow(`SELECT COUNT(*) FROM information_schema.processlist
			WHERE db = DATABASE() AND info LIKE '-- name: LockJobType :one%' AND id <> CONNECTION_ID()`).Scan(&waiting))
		return waiting > 0
	})
}

func TestALockedTypeHoldsUpNoOther(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.MySQL(t)), t}
	stuckGate := make(runnertest.Gate)
	freeGate := make(runnertest.Gate)
	q.define(job.Type{Name: "free", Action: freeGate}, job.Type{Name: "stuck", Action: stuckGate})
	q.serve()
	stuck := q.add(job.Request{Type: "stuck"})
	free := q.add(job.Request{Type: "free"})
	q.await(stuck, job.Processing)
	q.await(free, job.Processing)

	long := q.lockType("stuck")
	// A row that it has added lies right behind the free type's in the queue's index.
	_, err := long.Exec(`INSERT INTO belfry_job_queue (type_id, place, job_id)
		SELECT id, 0, 0 FROM belfry_job_types WHERE name = 'stuck'`)
	q.Must(err)
	close(stuckGate)
	// This one needs both types, and must not keep the free one while it waits.
	both := make(chan error)
	go func() {
		_, err := q.Jobs.Enqueue(t.Context(), job.Request{Type: "free"}, job.Request{Type: "stuck"})
		both <- err
	}()
	// More than a batch of the inbox stands before the free type's row.
	q.Exec("INSERT INTO belfry_inbox (type) VALUES " + strings.Repeat("('stuck'), ", 250) + "('free')")
	close(freeGate)
	q.add(job.Request{Type: "free"})

	dbtest.Eventually(t, "the free type's jobs complete", func() bool { return q.count(job.Completed) == 3 })
	q.After(0)
	equal(t, "the locked type's job", job.Processing, q.get(stuck).Status)

	q.Must(errors.Join(long.Rollback(), <-both))
	dbtest.Eventually(t, "all jobs complete", func() bool { return q.count(job.Completed) == 256 })
	equal(t, "attempts of the job that waited to be recorded", 1, q.get(stuck).Attempts)
}

func TestAJobThatStopsMatchingBeforeTheLockIsLeftAlone(t *testing.T) {
	q := queue{runnertest.Open(t, dbtest.MySQL(t)), t}
	q.define(refusing)
	cancelled := q.add(job.Request{Type: "mail"})
	failed := q.add(job.Request{Type: "mail"})
	q.work()
	canceller := q.lockType("mail")
	reported := make(chan job.Report)
	go func() {
		report, err := q.Jobs.Retry(t.Context(), job.Filter{Status: job.Failed})
		if err != nil {
			t.Error(err)
		}
		reported <- report
	}()
	q.awaitLockWait()

	for _, statement := range []string{
		"UPDATE belfry_job_ends SET status = 3 WHERE job_id = ?", "UPDATE belfry_jobs SET cause = '' WHERE id = ?",
	} {
		_, err := canceller.Exec(statement, cancelled)
		q.Must(err)
	}
	q.Must(canceller.Commit())

	equal(t, "report", job.Report{Done: 1, Unchanged: 1}, <-reported)
	equal(t, "statuses", []job.Status{job.Cancelled, job.Pending}, []job.Status{q.get(cancelled).Status, q.get(failed).Status})
}

package db_test

import (
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

const blockedBit = 1 << 40

// queueBlocked returns the jobs without their blockedBit. They have more sort keys than one statement takes.
func queueBlocked(t *testing.T, queries *db.Queries, typeID int64, count int) []db.QueuedJob {
	t.Helper()
	var jobs, blocked []db.QueuedJob
	for id := range int64(count) {
		job := db.QueuedJob{TypeID: typeID, SortKey: min(id, 300), JobID: id}
		jobs = append(jobs, job)
		job.SortKey |= blockedBit
		blocked = append(blocked, job)
	}
	if err := queries.InsertQueuedJobs(t.Context(), blocked); err != nil {
		t.Fatal(err)
	}
	return jobs
}

func wantDeleted(t *testing.T, database *db.DB, jobs []db.QueuedJob, want bool, wantLeft int) {
	t.Helper()
	var deleted bool
	err := database.PipelinedTx(t.Context(), func(tx db.PipelinedTx) (err error) {
		deleted, err = tx.DeleteIfAllBlocked(t.Context(), jobs, blockedBit)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var left int
	if err := database.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM belfry_job_queue").Scan(&left); err != nil {
		t.Fatal(err)
	}
	if deleted != want || left != wantLeft {
		t.Errorf("deleted is %t and %d are left, want %t and %d", deleted, left, want, wantLeft)
	}
}

func TestBlockedJobsAreDeletedAllOrNone(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		jobs := queueBlocked(t, database.Queries, 1, 1500)
		wantDeleted(t, database, jobs[1400:], true, 1400)
		wantDeleted(t, database, jobs[:1401], false, 1400)
		wantDeleted(t, database, jobs[:1400], true, 0)
	})
}

func TestDeletingBlockedJobsWaitsForNoRowOfAnotherType(t *testing.T) {
	database := dbtest.Open(t, dbtest.MySQL(t), db.Options{})
	jobs := queueBlocked(t, database.Queries, 1, 1500)
	err := database.Tx(t.Context(), func(open *db.Tx) error {
		queueBlocked(t, open.Queries, 2, 1)
		wantDeleted(t, database, jobs, true, 0)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

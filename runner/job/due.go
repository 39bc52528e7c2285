package job

import (
	"context"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// dueJobs is the front of a type's queue.
type dueJobs struct {
	// jobs are in the order in which they start.
	jobs []db.QueuedJob
	// complete is true if no other job is due. nextDue is then when the next one is.
	complete bool
	nextDue  int64
}

// listDue returns up to limit due jobs, of those that are stored and those that flush is yet to write.
func (t *typeTx) listDue(ctx context.Context, limit int) (dueJobs, error) {
	due, err := t.listStoredDue(ctx, limit)
	if err != nil {
		return due, err
	}
	for _, job := range t.queued {
		switch {
		case isBlocked(job.SortKey):
		case dueOf(job.SortKey) > t.Now.UnixMicro():
			due.nextDue = min(due.nextDue, dueOf(job.SortKey))
		default:
			due.jobs = append(due.jobs, job)
		}
	}
	slices.SortFunc(due.jobs, inStartOrder)
	if len(due.jobs) > limit {
		return dueJobs{jobs: due.jobs[:limit]}, nil
	}
	return due, nil
}

// listStoredDue jumps over each priority's future jobs, so their number costs nothing.
func (t *typeTx) listStoredDue(ctx context.Context, limit int) (dueJobs, error) {
	due := dueJobs{nextDue: maxDue}
	now := t.Now.UnixMicro()
	mustWait := func(row db.ListQueuedJobsRow) bool { return isBlocked(row.Place) || dueOf(row.Place) > now }
	for from := int64(0); ; {
		want := limit - len(due.jobs)
		rows, err := t.ListQueuedJobs(ctx, db.ListQueuedJobsParams{TypeID: t.row.ID, Place: from, Limit: int32(want)})
		if err != nil {
			return due, err
		}
		ready := slices.IndexFunc(rows, mustWait)
		if ready < 0 {
			ready = len(rows)
		}
		for _, row := range rows[:ready] {
			due.jobs = append(due.jobs, db.QueuedJob{TypeID: t.row.ID, SortKey: row.Place, JobID: row.JobID})
		}
		if ready == len(rows) || isBlocked(rows[ready].Place) {
			due.complete = ready < want
			return due, nil
		}
		due.nextDue = min(due.nextDue, dueOf(rows[ready].Place))
		from = nextPriority(rows[ready].Place)
	}
}

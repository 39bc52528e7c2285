package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

// Get returns one job.
func (q *Queue) Get(ctx context.Context, id int64) (Job, error) {
	jobs, err := q.List(ctx, Filter{IDs: []int64{id}}, 0, 1)
	if err != nil || len(jobs) == 0 {
		return Job{}, cmp.Or(err, ErrNotFound)
	}
	return jobs[0], nil
}

// Attempts returns a job's attempts, oldest first: each one that did not end
// ok, and a good one if it printed something. Of those that were put off without
// using an attempt, only the latest is kept, until the job runs again.
func (q *Queue) Attempts(ctx context.Context, id int64) ([]Attempt, error) {
	attempts := []Attempt{}
	err := q.VisitAttempts(ctx, id, func(a Attempt) error {
		attempts = append(attempts, a)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return attempts, nil
}

// attemptsAtOnce bounds the outputs that are held at a time.
const attemptsAtOnce = 4

// VisitAttempts is [Queue.Attempts] that passes each attempt to visit, and holds only a few at a time.
func (q *Queue) VisitAttempts(ctx context.Context, id int64, visit func(Attempt) error) error {
	for after := int64(-1); ; {
		rows, err := q.node.DB.ListJobAttempts(ctx, db.ListJobAttemptsParams{JobID: id, Number: after, Limit: attemptsAtOnce})
		if err != nil {
			return fmt.Errorf("read the attempts of job %d: %w", id, err)
		}
		for _, r := range rows {
			after = r.Number
			if err := visit(attemptOf(r)); err != nil {
				return err
			}
		}
		if len(rows) < attemptsAtOnce {
			return nil
		}
	}
}

func attemptOf(r db.BelfryJobAttempt) Attempt {
	return Attempt{
		Number: int(r.Number), Node: r.NodeName, DueAt: r.DueAt, StartedAt: r.StartedAt, EndedAt: r.EndedAt,
		Status: action.Status(r.Status), Code: r.Code, Message: r.Message, Output: string(r.Output),
	}
}

// load returns those of the jobs that exist, in the order of ids.
func load(ctx context.Context, queries *db.Queries, types []db.BelfryJobType, ids []int64) ([]Job, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := queries.GetJobs(ctx, ids)
	if err != nil {
		return nil, err
	}
	jobs, err := withStatuses(ctx, queries, types, rows)
	if err != nil {
		return nil, err
	}
	// A job that has failed since its row was read would lack its error.
	if slices.ContainsFunc(rows, func(row db.BelfryJob) bool { return endedBadlySince(row, jobs[row.ID]) }) {
		if rows, err = queries.GetJobs(ctx, ids); err != nil {
			return nil, err
		}
		if jobs, err = withStatuses(ctx, queries, types, rows); err != nil {
			return nil, err
		}
	}
	var list []Job
	for _, id := range ids {
		// A job has no Type if its type is not among types.
		if job := jobs[id]; job != nil && job.Type != "" {
			list = append(list, *job)
		}
	}
	return list, addWaitsFor(ctx, queries, list)
}

func endedBadlySince(row db.BelfryJob, job *Job) bool {
	return (job.Status == Failed || job.Status == Cancelled) && int64(job.Attempts) > row.Attempts
}

// withStatuses makes jobs of rows, by id.
func withStatuses(
	ctx context.Context, queries *db.Queries, types []db.BelfryJobType, rows []db.BelfryJob,
) (map[int64]*Job, error) {
	jobs := map[int64]*Job{}
	byType := map[int64][]int64{}
	for _, row := range rows {
		jobs[row.ID] = pendingJob(row)
		byType[row.TypeID] = append(byType[row.TypeID], row.ID)
	}
	// Claims are read before ends, the order in which a job moves, so that none falls between them.
	err := eachProcessing(ctx, queries, func(claim db.BelfryJobClaim, claimed claimedJob) {
		if job := jobs[claimed.id]; job != nil {
			job.Status = Processing
			job.Attempts = int(claimed.attempt)
			job.StartedAt = new(timeOf(claimed.startedAt))
			job.Node = claim.NodeName
			job.Cancelling = claimed.isCancelling()
		}
	})
	if err != nil {
		return nil, err
	}
	for _, t := range types {
		if err := addEnds(ctx, queries, t, byType[t.ID], jobs); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func pendingJob(row db.BelfryJob) *Job {
	job := &Job{
		ID: row.ID, typeID: row.TypeID, Status: Pending, Payload: row.Payload,
		UniqueKey: string(row.UniqueKey), OrderKey: string(row.OrderKey), Label: row.Label,
		Priority: int(priorityOf(row.Place)), Attempts: int(row.Attempts), MaxAttempts: int(row.MaxAttempts),
		LastError: row.LastError, Code: row.Code, Cause: row.Cause, MergedInto: row.MergedInto,
		CreatedAt: timeOf(row.CreatedAt), ScheduledAt: timeOf(dueOf(row.Place)),
	}
	if row.LaterSince != 0 {
		job.LaterSince = new(timeOf(row.LaterSince))
	}
	return job
}

func addEnds(ctx context.Context, queries *db.Queries, t db.BelfryJobType, ids []int64, jobs map[int64]*Job) error {
	if len(ids) == 0 {
		return nil
	}
	for _, id := range ids {
		jobs[id].Type = t.Name
		jobs[id].MaxAttempts = cmp.Or(jobs[id].MaxAttempts, int(t.MaxAttempts))
	}
	ends, err := queries.GetJobEnds(ctx, db.GetJobEndsParams{TypeID: t.ID, Ids: ids})
	for _, end := range ends {
		job := jobs[end.JobID]
		job.Status = endStatuses[end.Status]
		job.Attempts = int(end.Attempts)
		job.EndedAt = new(timeOf(end.EndedAt))
		job.Node = end.NodeName
		job.Cancelling = false
		job.LaterSince = nil
		if end.StartedAt != 0 {
			job.StartedAt = new(timeOf(end.StartedAt))
		}
		if len(end.Result) > 0 {
			job.Result = end.Result
		}
	}
	return err
}

func eachProcessing(ctx context.Context, queries *db.Queries, visit func(db.BelfryJobClaim, claimedJob)) error {
	claims, err := queries.ListClaims(ctx)
	if err != nil {
		return err
	}
	for _, c := range claims {
		jobs, err := decodeClaim(c.BelfryJobClaim.Jobs)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			visit(c.BelfryJobClaim, job)
		}
	}
	return nil
}

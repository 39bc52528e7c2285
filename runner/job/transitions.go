package job

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/cause"
	"github.com/belfry-cron/belfry/runner/action"
)

// This file has every change of a job's status. doc.go draws them.

// add makes new jobs pending, and fills in their ids.
func (locked lockedTypes) add(ctx context.Context, tx *db.Tx, jobs []newJob) error {
	if len(jobs) == 0 {
		return nil
	}
	rows := make([]db.BelfryJob, len(jobs))
	for i, job := range jobs {
		rows[i] = job.row
		if job.key != nil && job.key.ProcessingID != 0 {
			rows[i].Place |= blockedBit
		}
	}
	if err := insertJobs(ctx, tx, rows); err != nil {
		return err
	}
	mustWait, err := locked.turns().giveToNew(ctx, rows)
	if err != nil {
		return err
	}
	for i, row := range rows {
		jobs[i].row = row
		t := locked[row.TypeID]
		t.insertQueued(row.ID, blockedIf(mustWait[row.ID], row.Place))
		if key := jobs[i].key; key != nil {
			key.PendingID = row.ID
			if err := t.saveKey(ctx, *key); err != nil {
				return err
			}
		}
	}
	return nil
}

// reject adds a job that is not fit to run, as failed.
func (t *typeTx) reject(ctx context.Context, req Request, why string) error {
	rows := []db.BelfryJob{req.row(t.row, t.Now)}
	if err := insertJobs(ctx, t.Tx, rows); err != nil {
		return err
	}
	if _, err := t.turns.giveToNew(ctx, rows); err != nil {
		return err
	}
	job := jobRow{ID: rows[0].ID, Place: rows[0].Place, Code: codeInvalid, LastError: why}
	return t.endUnsuccessful(ctx, job, t.endNow(endFailed))
}

// start makes pending jobs processing. They must be the first of the type's due jobs, in order.
func (t *typeTx) start(ctx context.Context, jobs []db.QueuedJob, into *claim, def *Type) ([]*attempt, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	ids := make([]int64, len(jobs))
	for i, job := range jobs {
		ids[i] = job.JobID
	}
	inputs, err := t.GetJobInputs(ctx, ids)
	if err != nil {
		return nil, err
	}
	if err := t.deleteFirstQueued(ctx, jobs); err != nil {
		return nil, err
	}
	attempts := make([]*attempt, len(jobs))
	for i, job := range jobs {
		in := inputs[job.JobID]
		in.MaxAttempts = cmp.Or(in.MaxAttempts, t.row.MaxAttempts)
		in.KeyName = cmp.Or(in.KeyName, keyName(t.row))
		id := attemptID{job.JobID, in.Attempts + 1}
		claimed := claimedJob{attemptID: id, sortKey: job.SortKey, startedAt: t.Now.UnixMicro()}
		if in.LaterSince != 0 {
			claimed.flags |= flagPutOff
		}
		if len(in.OrderKey) > 0 {
			claimed.flags |= flagOrdered
		}
		if len(in.UniqueKey) > 0 {
			claimed.flags |= flagHasKey
			key := db.BelfryJobKey{TypeID: t.row.ID, UniqueKey: in.UniqueKey, ProcessingID: job.JobID}
			if err := t.saveKey(ctx, key); err != nil {
				return nil, err
			}
		}
		into.jobs = append(into.jobs, claimed)
		attempts[i] = &attempt{attemptID: id, typeID: t.row.ID, def: def, row: in, fence: t.nextFence()}
	}
	t.row.Processing += int64(len(jobs))
	return attempts, nil
}

// endAttempt is called once for each attempt that ends, however it does. It
// makes the job completed, failed, cancelled or pending again. The caller takes
// the job out of its claim.
func (t *typeTx) endAttempt(ctx context.Context, claimed claimedJob, nodeName string, r attemptResult) error {
	t.row.Processing--
	t.insertAttempt(claimed, nodeName, r)
	t.countInStreak(claimed, r)
	end := db.BelfryJobEnd{
		JobID: claimed.id, Attempts: claimed.attempt, StartedAt: claimed.startedAt,
		EndedAt: r.endedAt.UnixMicro(), Result: r.Result, NodeName: nodeName,
	}
	if r.succeeded() {
		end.Status = endCompleted
		t.insertEnd(end)
		if claimed.isOrdered() {
			t.turns.end(claimed.id)
		}
		// The common case reads and rewrites nothing.
		if !claimed.hasKey() {
			return nil
		}
	}
	job, err := t.GetJobRow(ctx, claimed.id)
	if err != nil {
		return err
	}
	if err := t.unblockSuccessor(ctx, job); err != nil || r.succeeded() {
		return err
	}
	r.applyTo(&job, claimed.attempt)
	if len(r.NextPayload) > 0 {
		if err := t.Deferred.SaveJobPayload(ctx, db.SaveJobPayloadParams{ID: job.ID, Payload: r.NextPayload}); err != nil {
			return err
		}
	}
	switch {
	case claimed.isCancelling():
		end.Status = endCancelled
		return t.endUnsuccessful(ctx, job, end)
	case !r.undone && r.Status == action.Failed && (r.Permanent || job.Attempts >= t.maxAttempts(job)):
		end.Status = endFailed
		return t.endUnsuccessful(ctx, job, end)
	case !r.nextDue.IsZero():
		job.Place = sortKeyOf(priorityOf(job.Place), r.nextDue)
	}
	_, err = t.requeue(ctx, job)
	return err
}

// retry makes a failed or cancelled job pending, or a pending one due now.
func (t *typeTx) retry(ctx context.Context, job jobRow) (change, error) {
	if job.Code == codeInvalid && job.Attempts == 0 {
		return change{}, nil
	}
	found, err := t.reopen(ctx, &job)
	if err != nil {
		return change{}, err
	}
	if !found && dueOf(job.Place) > t.Now.UnixMicro() {
		found, err = t.removePending(ctx, job)
	}
	if err != nil || !found {
		return change{}, err
	}
	job.LaterSince = 0
	job.Place = sortKeyOf(priorityOf(job.Place), t.Now)
	if isOrdered(job) {
		return change{applied: true}, t.retryOrdered(ctx, job)
	}
	twin, err := t.requeue(ctx, job)
	return change{applied: true, mergedInto: twin}, err
}

// reopen takes back the end of a failed or cancelled job, leaves it at least
// one attempt, and reports whether it had such an end.
func (t *typeTx) reopen(ctx context.Context, job *jobRow) (bool, error) {
	status := endCancelled
	if isFailed(*job) {
		status = endFailed
	}
	if n, err := t.deleteEnds(ctx, status, job.ID); err != nil || n == 0 {
		return false, err
	}
	if job.Attempts >= t.maxAttempts(*job) {
		job.MaxAttempts = job.Attempts + 1
	}
	job.RetriedAt = t.Now.UnixMicro()
	job.RetriedAttempt = job.Attempts + 1
	if status == endFailed {
		t.countCause(job.Cause, -1)
		job.Cause = ""
	}
	return true, nil
}

// cancel ends a pending or failed job as cancelled, and asks the node of a processing one to stop it.
func (t *typeTx) cancel(ctx context.Context, job jobRow) (change, error) {
	if isFailed(job) {
		return change{applied: true}, t.cancelFailed(ctx, job)
	}
	wasPending, err := t.removePending(ctx, job)
	if err != nil {
		return change{}, err
	}
	if wasPending {
		return change{applied: true}, t.endUnsuccessful(ctx, job, t.endNow(endCancelled))
	}
	return t.markCancelling(ctx, job.ID)
}

// cancelFailed keeps the job's error and its times.
func (t *typeTx) cancelFailed(ctx context.Context, job jobRow) error {
	ends, err := t.GetJobEnds(ctx, db.GetJobEndsParams{TypeID: t.row.ID, Ids: []int64{job.ID}})
	if err != nil || len(ends) == 0 {
		return err
	}
	if _, err := t.deleteEnds(ctx, endFailed, job.ID); err != nil {
		return err
	}
	t.countCause(job.Cause, -1)
	job.Cause = ""
	ends[0].Status = endCancelled
	return t.endUnsuccessful(ctx, job, ends[0])
}

func (t *typeTx) markCancelling(ctx context.Context, id int64) (change, error) {
	if t.row.Processing == 0 {
		return change{}, nil
	}
	claims, err := t.claims(ctx)
	for _, c := range claims {
		if i := slices.IndexFunc(c.jobs, func(job claimedJob) bool { return job.id == id }); i >= 0 {
			c.jobs[i].flags |= flagCancelling
			return change{applied: true}, t.saveClaim(ctx, c)
		}
	}
	return change{}, err
}

// requeue makes a job pending at its sort key. If it has a pending twin, it is
// cancelled instead, the twin is due no later than it was, and the twin's id is returned.
func (t *typeTx) requeue(ctx context.Context, job jobRow) (twin int64, err error) {
	key, err := t.key(ctx, job.UniqueKey)
	if err != nil {
		return 0, err
	}
	job.MergedInto = key.PendingID
	if job.MergedInto != 0 {
		if err := t.hasten(ctx, job.MergedInto, dueOf(job.Place)); err != nil {
			return 0, err
		}
		return job.MergedInto, t.endUnsuccessful(ctx, job, t.endNow(endCancelled))
	}
	job.Place &^= blockedBit
	if key.ProcessingID != 0 {
		job.Place |= blockedBit
	}
	t.insertQueued(job.ID, job.Place)
	key.PendingID = job.ID
	if err := t.saveKey(ctx, key); err != nil {
		return 0, err
	}
	return 0, t.saveJob(ctx, job)
}

// hasten makes a pending job due no later than a time.
func (t *typeTx) hasten(ctx context.Context, id, due int64) error {
	job, err := t.GetJobRow(ctx, id)
	if err != nil || dueOf(job.Place) <= due {
		return err
	}
	if _, err := t.deleteQueued(ctx, job); err != nil {
		return err
	}
	job.Place = job.Place&^maxDue | due
	t.insertQueued(job.ID, job.Place)
	return t.saveJob(ctx, job)
}

// endUnsuccessful ends a job as failed or cancelled.
func (t *typeTx) endUnsuccessful(ctx context.Context, job jobRow, end db.BelfryJobEnd) error {
	end.JobID = job.ID
	end.Attempts = job.Attempts
	t.insertEnd(end)
	if end.Status == endFailed {
		job.Cause = cause.Of(job.Code, job.LastError, "")
		t.failed = append(t.failed, job)
		t.countCause(job.Cause, +1)
	} else if isOrdered(job) {
		t.turns.end(job.ID)
	}
	return t.saveJob(ctx, job)
}

// remove deletes ended jobs of one status, with their attempts.
func (t *typeTx) remove(ctx context.Context, status endStatus, ids []int64) error {
	if status == endFailed {
		causes, err := t.CountCausesOfJobs(ctx, ids)
		if err != nil {
			return err
		}
		for _, c := range causes {
			t.countCause(c.Cause, -c.Total)
		}
	}
	if _, err := t.deleteEnds(ctx, status, ids...); err != nil {
		return err
	}
	if err := t.DeleteJobAttempts(ctx, ids); err != nil {
		return err
	}
	return t.DeleteJobs(ctx, ids)
}

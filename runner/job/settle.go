package job

import (
	"cmp"
	"context"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/cause"
	"github.com/belfry-cron/belfry/runner/action"
)

// verdict is what came of an attempt, with its texts already fit to store.
type verdict struct {
	action.Outcome
	output  []byte
	endedAt time.Time
	// delay is the wait before the next attempt, if there is to be one.
	delay time.Duration
	// void gives the job back as if the attempt had never started.
	void bool
}

// settle records the verdict on an entry, which the caller takes out of its claim.
func (s *shelf) settle(ctx context.Context, e entry, nodeName string, v verdict) error {
	s.row.Processing--
	end := db.BelfryJobEnd{Status: endCompleted, JobID: e.id, Attempts: e.attempt, StartedAt: e.startedAt, EndedAt: v.endedAt.UnixMicro(), Result: v.Result}
	succeeded := !v.void && v.Status != action.Failed
	if !v.void && (v.Status != action.OK || len(v.output) > 0) {
		err := s.SaveJobAttempt(ctx, db.SaveJobAttemptParams{
			JobID: e.id, Number: e.attempt, NodeName: nodeName, DueAt: timeOf(dueAt(e.place)), StartedAt: timeOf(e.startedAt), EndedAt: v.endedAt,
			Status: string(v.Status), Code: v.Code, Message: v.Message, Output: append([]byte{}, v.output...),
		})
		if err != nil {
			return err
		}
	}
	if succeeded {
		if s.end(end); e.flags&keyed == 0 {
			return nil
		}
	}
	job, err := s.GetJobFacts(ctx, e.id)
	if err == nil {
		err = s.freeKey(ctx, job)
	}
	if err != nil || succeeded {
		return err
	}
	if !v.void {
		job.Attempts, job.Code, job.LastError = e.attempt, v.Code, v.Message
	}
	switch {
	case e.flags&cancelling != 0:
		end.Status = endCancelled
	case !v.void && (v.Permanent || job.Attempts >= s.maxAttempts(job)):
		end.Status = endFailed
	default:
		if v.delay > 0 {
			job.Place = placeOf(priorityAt(job.Place), v.endedAt.Add(v.delay))
		}
		_, err := s.requeue(ctx, job)
		return err
	}
	return s.finish(ctx, job, end)
}

func (s *shelf) maxAttempts(job facts) int64 { return cmp.Or(job.MaxAttempts, s.row.MaxAttempts) }

// finish ends a job as failed or cancelled.
func (s *shelf) finish(ctx context.Context, job facts, end db.BelfryJobEnd) error {
	end.JobID, end.Attempts = job.ID, job.Attempts
	s.end(end)
	if end.Status == endFailed {
		job.Cause = cause.Of(job.Code, job.LastError, "")
		s.failed = append(s.failed, job)
		s.countCause(job.Cause, +1)
	}
	return s.saveFacts(ctx, job)
}

// requeue makes a job pending at its place, or merges it into its pending twin and returns that.
func (s *shelf) requeue(ctx context.Context, job facts) (twin int64, err error) {
	key, err := s.key(ctx, job.UniqueKey)
	if err != nil {
		return 0, err
	}
	if job.MergedInto = key.PendingID; job.MergedInto != 0 {
		return job.MergedInto, s.finish(ctx, job, db.BelfryJobEnd{Status: endCancelled, EndedAt: s.Now.UnixMicro()})
	}
	if job.Place &^= held; key.ProcessingID != 0 {
		job.Place |= held
	}
	s.push(job.ID, job.Place)
	key.PendingID = job.ID
	if err := s.saveKey(ctx, key); err != nil {
		return 0, err
	}
	return 0, s.saveFacts(ctx, job)
}

// freeKey notes that a job is no longer processing, which lets its successor start.
func (s *shelf) freeKey(ctx context.Context, job facts) error {
	key, err := s.key(ctx, job.UniqueKey)
	if err != nil {
		return err
	}
	key.ProcessingID = 0
	if err := s.saveKey(ctx, key); err != nil || key.PendingID == 0 {
		return err
	}
	successor, err := s.GetJobFacts(ctx, key.PendingID)
	if err != nil {
		return err
	}
	if _, err := s.withdraw(ctx, successor); err != nil {
		return err
	}
	_, err = s.requeue(ctx, successor)
	return err
}

// withdraw takes a job out of the queue and from under its key, and reports whether it was pending.
func (s *shelf) withdraw(ctx context.Context, job facts) (bool, error) {
	if pending, err := s.pull(ctx, job); err != nil || !pending {
		return false, err
	}
	key, err := s.key(ctx, job.UniqueKey)
	if err != nil {
		return false, err
	}
	key.PendingID = 0
	return true, s.saveKey(ctx, key)
}

package job

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// Report tells what an action did to the jobs that a filter picked.
type Report struct {
	Done int
	// Merged has the jobs whose retry met a pending twin, and are cancelled in its favour.
	Merged []Merge
	// Unchanged counts those that the action does not apply to.
	Unchanged int
}

// Merge names a job and the pending twin that took its place.
type Merge struct{ ID, Into int64 }

// Retry makes failed and cancelled jobs pending, with at least one attempt
// left, and ends the wait of pending ones.
func (q *Queue) Retry(ctx context.Context, f Filter) (Report, error) {
	return q.change(ctx, f, func(s *shelf, job facts, report *Report) (bool, error) {
		now := placeOf(priorityAt(job.Place), s.Now)
		if job.Code == codeInvalid && job.Attempts == 0 {
			return false, nil
		}
		found, err := s.reopen(ctx, &job)
		if err == nil && !found && dueAt(job.Place) > dueAt(now) {
			found, err = s.withdraw(ctx, job)
		}
		if err != nil || !found {
			return false, err
		}
		job.Place = now
		twin, err := s.requeue(ctx, job)
		if twin != 0 {
			report.Merged = append(report.Merged, Merge{job.ID, twin})
		} else {
			report.Done++
		}
		return true, err
	})
}

// reopen takes back the end of a failed or cancelled job, and reports whether it had one.
func (s *shelf) reopen(ctx context.Context, job *facts) (bool, error) {
	status := endCancelled
	if job.Cause != "" {
		status = endFailed
	}
	if n, err := s.unend(ctx, status, job.ID); err != nil || n == 0 {
		return false, err
	}
	if job.Attempts >= s.maxAttempts(*job) {
		job.MaxAttempts = job.Attempts + 1
	}
	if status == endCancelled {
		return true, nil
	}
	s.countCause(job.Cause, -1)
	job.Cause = ""
	return true, nil
}

// Cancel ends pending jobs, puts failed ones away as cancelled, and asks the
// nodes of processing ones to stop them. One that succeeds all the same is completed.
func (q *Queue) Cancel(ctx context.Context, f Filter) (Report, error) {
	return q.change(ctx, f, func(s *shelf, job facts, report *Report) (bool, error) {
		if job.Cause != "" {
			report.Done++
			return true, s.putAway(ctx, job)
		}
		found, err := s.withdraw(ctx, job)
		if err == nil && found {
			err = s.finish(ctx, job, db.BelfryJobEnd{Status: endCancelled, EndedAt: s.Now.UnixMicro()})
		} else if err == nil {
			found, err = s.askToStop(ctx, job.ID)
		}
		if found {
			report.Done++
		}
		return found, err
	})
}

// putAway makes a failed job cancelled. It keeps its error and its times.
func (s *shelf) putAway(ctx context.Context, job facts) error {
	ends, err := s.GetJobEnds(ctx, db.GetJobEndsParams{TypeID: s.row.ID, Ids: []int64{job.ID}})
	if err != nil || len(ends) == 0 {
		return err
	}
	if _, err := s.unend(ctx, endFailed, job.ID); err != nil {
		return err
	}
	s.countCause(job.Cause, -1)
	job.Cause, ends[0].Status = "", endCancelled
	return s.finish(ctx, job, ends[0])
}

func (s *shelf) askToStop(ctx context.Context, id int64) (bool, error) {
	if s.row.Processing == 0 {
		return false, nil
	}
	claims, err := s.claims(ctx)
	for _, c := range claims {
		if i := slices.IndexFunc(c.entries, func(e entry) bool { return e.id == id }); i >= 0 {
			c.entries[i].flags |= cancelling
			return true, s.saveClaim(ctx, c)
		}
	}
	return false, err
}

// change applies fn to each match, a page a transaction. fn reports whether it applied.
func (q *Queue) change(ctx context.Context, f Filter, fn func(*shelf, facts, *Report) (bool, error)) (Report, error) {
	var total Report
	defer q.wakeUp()
	for jobs, err := range q.pages(ctx, f, 0, pageSize) {
		if err != nil {
			return total, err
		}
		typeIDs := map[int64]bool{}
		for _, job := range jobs {
			typeIDs[job.typeID] = true
		}
		var page Report
		err := q.write(ctx, typeIDs, func(tx *db.Tx, shelves map[int64]*shelf) error {
			page = Report{}
			for _, seen := range jobs {
				applied := false
				job, err := tx.GetJobFacts(ctx, seen.ID)
				if err == nil {
					applied, err = fn(shelves[seen.typeID], job, &page)
				}
				if unlessGone(err) != nil {
					return err
				}
				if !applied {
					page.Unchanged++
				}
			}
			return nil
		})
		if err != nil {
			return total, fmt.Errorf("change jobs: %w", err)
		}
		total = Report{total.Done + page.Done, append(total.Merged, page.Merged...), total.Unchanged + page.Unchanged}
		if f.Progress != nil {
			if err := f.Progress(len(jobs)); err != nil {
				return total, err
			}
		}
	}
	return total, nil
}

// unlessGone drops the error of a job that another node's clean-up has just removed.
func unlessGone(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

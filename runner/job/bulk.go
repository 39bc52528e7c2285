package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/changehook"
)

// Report tells what an action did to the jobs that a filter picked.
type Report struct {
	Done int
	// Merged has the jobs whose retry met a pending twin, and are cancelled in its favour.
	Merged []Merge
	// Unchanged counts those that the action does not apply to, or that stopped matching before their turn.
	Unchanged int
}

// Merge names a job and the pending twin that took its place.
type Merge struct{ ID, Into int64 }

// Retry makes failed and cancelled jobs pending, with at least one attempt
// left, and ends the wait of pending ones. A cancelled job with an order key
// goes last among those with that key; several go there oldest first.
func (q *Queue) Retry(ctx context.Context, f Filter) (Report, error) {
	return q.changeAll(ctx, f, (*typeTx).retry, oldestFirst)
}

// Cancel ends pending and failed jobs as cancelled, and asks the nodes of
// processing ones to stop them. One that succeeds all the same is completed.
func (q *Queue) Cancel(ctx context.Context, f Filter) (Report, error) {
	return q.changeAll(ctx, f, (*typeTx).cancel, newestFirst)
}

// transition is a person's action on one job.
type transition func(*typeTx, context.Context, jobRow) (change, error)

// change is what a transition did.
type change struct {
	applied    bool
	mergedInto int64
}

// changeAll applies a transition to each match, in one transaction for each page.
// Jobs with an order key come last, sorted by id.
func (q *Queue) changeAll(ctx context.Context, f Filter, apply transition, sortOrdered idOrder) (Report, error) {
	var total Report
	defer q.wakeUp()
	for jobs, err := range orderedLast(q.pages(ctx, f, Position{}, pageSize), sortOrdered) {
		if err != nil {
			return total, err
		}
		page, err := q.changePage(ctx, f, jobs, apply)
		if err != nil {
			return total, fmt.Errorf("change jobs: %w", err)
		}
		total.Done += page.Done
		total.Merged = append(total.Merged, page.Merged...)
		total.Unchanged += page.Unchanged
		if f.Progress != nil {
			if err := f.Progress(len(jobs)); err != nil {
				return total, err
			}
		}
	}
	return total, nil
}

// changePage reads the listed jobs again under the lock, and leaves alone those that no longer match.
func (q *Queue) changePage(ctx context.Context, f Filter, listed []Job, apply transition) (report Report, err error) {
	ids := make([]int64, len(listed))
	typeIDs := map[int64]bool{}
	for i, job := range listed {
		ids[i] = job.ID
		typeIDs[job.typeID] = true
	}
	err = q.write(ctx, typeIDs, func(tx *db.Tx, locked lockedTypes) error {
		jobs, err := load(ctx, tx.Queries, locked.rows(), ids)
		if err != nil {
			return err
		}
		jobs = slices.DeleteFunc(jobs, func(job Job) bool { return !f.matches(job) })
		report = Report{Unchanged: len(listed) - len(jobs)}
		var changes []changehook.Change
		for _, job := range jobs {
			row, err := tx.GetJobRow(ctx, job.ID)
			if err != nil {
				return err
			}
			t := locked[job.typeID]
			c, err := apply(t, ctx, row)
			if err != nil {
				return err
			}
			report.add(job.ID, c)
			if c.applied {
				changes = append(changes, changehook.Change{
					ID: job.ID, MergedInto: c.mergedInto, Paused: t.row.Paused, Unserved: !q.isServed(t.row, t.Now),
				})
			}
		}
		return changehook.Record(ctx, tx, changes)
	})
	return report, err
}

func (r *Report) add(id int64, c change) {
	switch {
	case !c.applied:
		r.Unchanged++
	case c.mergedInto != 0:
		r.Merged = append(r.Merged, Merge{id, c.mergedInto})
	default:
		r.Done++
	}
}

// Package chain keeps track of the dates for which a task with `after` is due.
//
//	        PassOn: the last predecessor           Take and NoteStart: the
//	        finishes the date                      task starts for the date
//	waiting ────────────────────────────▶ due ─────────────────────────────▶ waiting
//	                                       ▲                                    │
//	                                       └──── Retry: that run fails ─────────┘
//
// Each arrow is written in the transaction that ends or starts a run, with the
// task locked. So a crash loses none, and only one node takes a date. Package
// task calls them from its gate and its end hook, and package schedule asks for
// the runs that are due.
package chain

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

const noRetry = -1

// Date is how a task with links stands for one business date.
type Date db.BelfryChainDate

// Read returns how a task stands for a date.
func Read(ctx context.Context, q *db.Queries, task, date string) (Date, error) {
	row, err := q.GetChainDate(ctx, db.GetChainDateParams{Task: task, BusinessDate: date})
	if errors.Is(err, sql.ErrNoRows) {
		return Date{Task: task, BusinessDate: date, RetryDelay: noRetry}, nil
	}
	return Date(row), err
}

// ListDue returns by task the dates that are due at a time, oldest first.
func ListDue(ctx context.Context, q *db.Queries, at time.Time) (map[string][]Date, error) {
	rows, err := q.ListDueChainDates(ctx, &at)
	if err != nil {
		return nil, fmt.Errorf("list the dates that chains have made due: %w", err)
	}
	slices.SortFunc(rows, func(a, b db.BelfryChainDate) int { return cmp.Compare(a.BusinessDate, b.BusinessDate) })
	due := map[string][]Date{}
	for _, row := range rows {
		due[row.Task] = append(due[row.Task], Date(row))
	}
	return due, nil
}

// IsRetry reports whether the run that is due repeats one that failed.
func (d Date) IsRetry() bool { return d.Retries > 0 }

// change edits a task's date with the task locked.
func change(ctx context.Context, tx *db.Tx, task, date string, edit func(*Date) error) error {
	if err := tx.LockTask(ctx, task); err != nil {
		return err
	}
	stored, err := Read(ctx, tx.Queries, task, date)
	if err != nil {
		return err
	}
	d := stored
	if err := edit(&d); err != nil || d == stored {
		return err
	}
	return tx.SaveChainDate(ctx, db.SaveChainDateParams(d))
}

// PassOn tells the tasks that follow one that it has finished a date.
func PassOn(ctx context.Context, tx *db.Tx, finished, date string) error {
	followers, err := tx.ListFollowers(ctx, finished)
	if err != nil {
		return err
	}
	for _, task := range followers {
		err := change(ctx, tx, task, date, func(d *Date) error {
			if !slices.Contains(strings.Fields(d.Finished), finished) {
				d.Finished = strings.TrimSpace(d.Finished + " " + finished)
			}
			_, err := d.becomeDue(ctx, tx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Recheck makes a date due whose predecessors finished it before the links were stored. It
// reports whether the task is up to date: it has started since they last ran, which went well.
func Recheck(ctx context.Context, tx *db.Tx, task, date string) (upToDate bool, err error) {
	err = change(ctx, tx, task, date, func(d *Date) error {
		allDone, err := d.becomeDue(ctx, tx)
		upToDate = allDone && d.DueAt == nil
		return err
	})
	return upToDate, err
}

// becomeDue makes the date due if every predecessor has finished it since the task last
// started for it. It reports whether the last run of each has finished it, whenever that was.
func (d *Date) becomeDue(ctx context.Context, tx *db.Tx) (allDone bool, err error) {
	predecessors, err := tx.ListPredecessors(ctx, d.Task)
	if err != nil || len(predecessors) == 0 {
		return false, err
	}
	own, err := ReadDay(ctx, tx.Queries, d.Task, d.BusinessDate)
	if err != nil {
		return false, err
	}
	allDone = true
	allFinished := true
	for _, name := range predecessors {
		day, err := ReadDay(ctx, tx.Queries, name, d.BusinessDate)
		if err != nil {
			return false, err
		}
		done := day.Status == "done"
		allDone = allDone && done
		// The ids tell of a run from before the link. Finished also tells of one that started first and ended later.
		finished := done && day.RunID > own.RunID || slices.Contains(strings.Fields(d.Finished), name)
		allFinished = allFinished && finished
	}
	if allFinished && (d.DueAt == nil || d.IsRetry()) {
		d.DueAt = new(tx.Now)
		d.Retries = 0
	}
	return allDone, nil
}

// ReadDay returns the record of a task's date, which is zero if it has had no run.
func ReadDay(ctx context.Context, q *db.Queries, task, date string) (db.BelfryDate, error) {
	day, err := q.GetDate(ctx, db.GetDateParams{Task: task, BusinessDate: date})
	if errors.Is(err, sql.ErrNoRows) {
		return db.BelfryDate{}, nil
	}
	return day, err
}

// Take returns the step that gives a due date to a run, a skip, or with the id 0 to none. It
// answers node.ErrNotDue if another was first. delays are those of all the task's retries.
func (d Date) Take(delays []time.Duration) node.Step {
	return func(ctx context.Context, tx *db.Tx, runID int64) error {
		return change(ctx, tx, d.Task, d.BusinessDate, func(now *Date) error {
			if now.DueAt == nil || now.RunID != d.RunID || now.Retries != d.Retries {
				return node.ErrNotDue
			}
			now.DueAt = nil
			now.RunID = runID
			now.RetryDelay = noRetry
			if int(d.Retries) < len(delays) {
				now.RetryDelay = delays[d.Retries].Microseconds()
			}
			return nil
		})
	}
}

// Restore undoes Take, for a run that was kept from its work.
func (d Date) Restore(ctx context.Context, tx *db.Tx, _ int64) error {
	return change(ctx, tx, d.Task, d.BusinessDate, func(now *Date) error {
		now.DueAt = cmp.Or(now.DueAt, d.DueAt)
		return nil
	})
}

// NoteStart records a run of any trigger. From then on the task waits for all of its predecessors again.
func NoteStart(ctx context.Context, tx *db.Tx, task, date string, runID int64) error {
	return change(ctx, tx, task, date, func(d *Date) error {
		d.Finished = ""
		d.DueAt = nil
		d.RunID = runID
		d.StartedAt = new(tx.Now)
		return nil
	})
}

// Retry makes the date of a failed run due again if it has a retry left: at the time that the run asked for, or after its delay.
func Retry(ctx context.Context, tx *db.Tx, run db.BelfryRun) error {
	return change(ctx, tx, run.Task, run.BusinessDate, func(d *Date) error {
		if d.RunID != run.ID || d.DueAt != nil || d.RetryDelay < 0 {
			return nil
		}
		d.DueAt = cmp.Or(run.RetryAt, new(run.EndedAt.Add(time.Duration(d.RetryDelay)*time.Microsecond)))
		d.Retries++
		return nil
	})
}

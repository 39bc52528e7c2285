package task

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// dayList is how far an execution has come with its days. It keeps the record of their backfill up to date.
type dayList struct {
	total int
	// left begins with the day in hand.
	left []string
	// unfinished are the days that have run and stay on the record with work left.
	unfinished []string
	firstStart time.Time
	// backfill is nil for days that need no record, and has no ID until the first of them starts.
	backfill  *db.BelfryBackfill
	lockToken string
}

// loadDays returns what is left of the stopped backfill that the plan continues, or else the plan's own days.
func (e *execution) loadDays(ctx context.Context) (*dayList, error) {
	days := &dayList{total: len(e.days), left: e.days, backfill: e.newBackfill(), lockToken: e.lock.Token()}
	if !e.mayContinue() {
		return days, nil
	}
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	stopped, err := e.set.node.DB.ListBackfillsOfTask(ctx, e.task.Name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(stopped, e.continues); i >= 0 {
		days.backfill = &stopped[i]
		days.total = int(stopped[i].Total)
		days.left = strings.Fields(stopped[i].Days)
	} else if e.resumes != nil {
		days.left = nil
	}
	return days, nil
}

// next describes the run of the day in hand.
func (d *dayList) next(p plan) nextRun {
	next := nextRun{plan: p, date: d.left[0], firstStart: d.firstStart}
	if d.backfill != nil {
		next.backfillID = d.backfill.ID
		next.previousRunID = d.backfill.RunID
	}
	return next
}

// saveStart records that runID has the day in hand, and returns the id of the backfill.
func (d *dayList) saveStart(ctx context.Context, tx *db.Tx, runID int64) (int64, error) {
	b := d.backfill
	if b == nil {
		return 0, nil
	}
	if b.ID != 0 {
		running := db.BelfryBackfill{ID: b.ID, RunID: runID, LockToken: d.lockToken}
		return b.ID, saveDays(ctx, tx, running, slices.Concat(d.unfinished, d.left))
	}
	return tx.InsertBackfill(ctx, db.InsertBackfillParams{
		Task: b.Task, FirstDate: b.FirstDate, LastDate: b.LastDate, Total: b.Total, Days: strings.Join(d.left, " "),
		Params: b.Params, Forced: b.Forced, Who: b.Who, RunID: runID, LockToken: d.lockToken,
	})
}

// noteStart follows the commit of saveStart.
func (d *dayList) noteStart(run Run, backfillID int64) {
	d.firstStart = cmp.Or(d.firstStart, run.StartedAt)
	if d.backfill != nil {
		d.backfill.ID = backfillID
		d.backfill.RunID = run.ID
		d.backfill.LockToken = d.lockToken
	}
}

// savePassedOver takes the day in hand off the record. A resumed backfill counts as running only once a day has started.
func (d *dayList) savePassedOver(ctx context.Context, tx *db.Tx) error {
	if d.backfill == nil || d.backfill.ID == 0 {
		return nil
	}
	return saveDays(ctx, tx, *d.backfill, slices.Concat(d.unfinished, d.left[1:]))
}

// finishDay moves on from the day in hand, which run has dealt with.
func (d *dayList) finishDay(run Run) Progress {
	if run.Unfinished {
		d.unfinished = append(d.unfinished, d.left[0])
	}
	d.left = d.left[1:]
	return Progress{Done: d.total - len(d.left), Total: d.total, Run: run}
}

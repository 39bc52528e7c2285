package task

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/lock"
)

// The reasons for which Belfry itself skips a run.
const (
	AlreadyRunning = "already_running"
	RanRecently    = "ran_recently"
	AlreadyRan     = "already_ran"
	Paused         = "paused"
	Held           = "held"
	LockError      = "lock_error"
)

// The gates, in the order in which they are asked. The first that refuses decides.
var (
	// gatesBeforeLock are asked once for a request, outside any transaction.
	gatesBeforeLock = []gate{pauseGate, holdGate, placeGate, serviceGate}
	// gatesAtStart are asked for each day, under the lock, in the transaction that records the start.
	gatesAtStart = []gate{discardGate, renameGate, holdGate, retryGate, guardGate, dateGate, chainGate, serviceGate, fenceGate}
)

// A gate decides whether a run may start. It only reads; its writes go into the verdict.
type gate func(ctx context.Context, next nextRun) (verdict, error)

// nextRun is a run that has yet to pass the gates.
type nextRun struct {
	plan
	queries *db.Queries
	holds   *holdstate.Follower
	now     time.Time
	date    string
	// lock is the one that the request holds, for gatesAtStart.
	lock *lock.Lock
	// taskRow is the task's row, for gatesAtStart.
	taskRow db.BelfryTask
	// firstStart is when the request's first day started, and zero before that.
	firstStart time.Time
	// backfillID is the record of the request's days, or 0.
	backfillID int64
	// previousRunID is the latest run of the same backfill, also from before it was resumed, or 0.
	previousRunID int64
}

// verdict is a gate's answer. The zero verdict lets the run pass.
type verdict struct {
	// reason skips the run, and message says why in a sentence.
	reason, message string
	// staysDue holds a schedule's run, or one that is being made up: nothing is recorded, and it is asked for again.
	staysDue bool
	// makeUp stores a trigger that is skipped, so that it runs once the gate lets it.
	makeUp bool
	// carry hands the request to another node instead of skipping it.
	carry bool
	// dayOnly passes over this day, and lets the request go on with its next one.
	dayOnly bool
	// record runs in the transaction that records the skip or, if a gate of gatesAtStart passes, the start.
	record node.Step
}

func (v verdict) refuses() bool { return v.reason != "" }

// askGates returns the first refusal. If there is none, it returns what the gates want recorded with the start.
func askGates(ctx context.Context, gates []gate, next nextRun) (refusal verdict, records []node.Step, err error) {
	for _, gate := range gates {
		v, err := gate(ctx, next)
		if err != nil || v.refuses() {
			return v, nil, err
		}
		if v.record != nil {
			records = append(records, v.record)
		}
	}
	return verdict{}, records, nil
}

// pauseGate skips a paused task, unless a person asks.
func pauseGate(ctx context.Context, next nextRun) (verdict, error) {
	if next.req.byHand() {
		return verdict{}, nil
	}
	row, err := next.queries.GetTask(ctx, next.task.Name)
	// A former name is paused only for older releases. renameGate skips it.
	if err != nil || !row.Paused || row.RenamedTo != "" {
		return verdict{}, err
	}
	return verdict{reason: Paused, message: "the task is paused", record: next.notePaused}, nil
}

// holdGate keeps a run for after the hold, unless it is forced. In another environment's database nothing passes.
// It is asked again under the task's lock, which is what lets `hold --wait` know that nothing can still start.
func holdGate(ctx context.Context, next nextRun) (verdict, error) {
	state, err := next.holds.Read(ctx, next.queries)
	if err != nil {
		return verdict{}, err
	}
	if err := next.holds.CheckEnvironment(state); err != nil {
		return verdict{}, err
	}
	if !next.holds.IsHeld(state, next.now) || next.req.Force {
		return verdict{}, nil
	}
	message := "work is on hold, and this runs after the release"
	return verdict{reason: Held, message: message, staysDue: true, makeUp: true, record: next.noteHeld}, nil
}

// discardGate stops a request whose backfill was discarded after the request read it, and before a day had started.
func discardGate(ctx context.Context, next nextRun) (verdict, error) {
	if next.backfillID == 0 || !next.firstStart.IsZero() {
		return verdict{}, nil
	}
	_, err := next.queries.GetBackfill(ctx, next.backfillID)
	if errors.Is(err, sql.ErrNoRows) {
		return verdict{reason: AlreadyRan, message: "no day is left"}, nil
	}
	return verdict{}, err
}

// guardGate skips a run while another's guard is fresh, and otherwise takes the guard.
func guardGate(ctx context.Context, next nextRun) (verdict, error) {
	if next.task.AtMostOncePer == 0 || next.retriesItems() {
		return verdict{}, nil
	}
	// Each day of a request takes the guard over, so whichever fails gives it back.
	since := cmp.Or(next.firstStart, next.now)
	take := verdict{record: next.takeGuard(since)}
	row, err := next.queries.GetGuard(ctx, next.task.Name)
	switch {
	case errors.Is(err, sql.ErrNoRows) && next.firstStart.IsZero():
		return take, nil
	case errors.Is(err, sql.ErrNoRows):
		previous, err := next.queries.GetRun(ctx, next.previousRunID)
		if err != nil || Status(previous.Status) == OK {
			// That run did not give the guard back, so a person has reset it, and it stays reset.
			return verdict{}, err
		}
		return take, nil
	case err != nil:
		return verdict{}, err
	}
	until := next.task.guardEnd(row)
	switch {
	case !until.After(since), row.RunID == next.previousRunID:
		return take, nil
	case next.req.Force:
		// The guard stays with the run that took it.
		return verdict{}, nil
	}
	local := until.In(next.task.Location).Format("2006-01-02 15:04 MST")
	message := fmt.Sprintf("run %d took the guard, which holds until %s", row.RunID, local)
	return verdict{reason: RanRecently, message: message, record: next.noteTrigger}, nil
}

// dateGate skips a date that once_per_date refuses, and otherwise marks the date as running.
func dateGate(ctx context.Context, next nextRun) (verdict, error) {
	if next.retriesItems() && !next.task.IsDated() {
		return verdict{}, nil
	}
	start := verdict{record: next.startDate}
	if next.task.OncePerDate == "" || next.req.Force || next.retriesItems() {
		return start, nil
	}
	row, err := next.queries.GetDate(ctx, db.GetDateParams{Task: next.task.Name, BusinessDate: next.date})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return start, nil
	case err != nil:
		return verdict{}, err
	case row.Done:
		return next.alreadyRan(next.date + " is done"), nil
	case next.task.OncePerDate == OnceAny:
		return next.alreadyRan(next.date + " has had its one attempt"), nil
	case DayStatus(row.Status) == DayRunning:
		// That run may have succeeded. The upkeep will record its end.
		message := fmt.Sprintf("the end of run %d for %s is not recorded yet", row.RunID, next.date)
		return verdict{reason: AlreadyRunning, message: message, staysDue: true}, nil
	}
	return start, nil
}

func (p plan) alreadyRan(message string) verdict {
	return verdict{reason: AlreadyRan, message: message, dayOnly: true, record: p.noteTrigger}
}

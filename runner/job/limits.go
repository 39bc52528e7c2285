package job

import (
	"context"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/runner/action"
)

// limits are all the reasons why a due job may not start although a worker is
// free. They are asked in this order, until one allows nothing.
var limits = []limit{
	limitByHold,
	limitByPause,
	limitByConcurrency,
	limitByService,
	limitByCapacity,
}

// A limit lowers wanted to the number of a type's jobs that it lets start now.
// It is asked twice: without a lock, to see whether a transaction is worth
// while, and then with the type locked. Jobs that it holds back stay pending,
// lose no attempt and delay no other type.
type limit func(ctx context.Context, t typeState, wanted int) (int, error)

// typeState is what a limit decides on.
type typeState struct {
	def *Type
	row db.BelfryJobType
	now time.Time
	// hold is as it was read after the type was locked or, before that, as this node last saw it.
	hold  holdstate.State
	holds *holdstate.Follower
	// queries reads through the transaction, once there is one.
	queries    *db.Queries
	capacities *capacities
	services   *services
}

// mayStart is how many jobs of a type may start on this many free workers.
func mayStart(ctx context.Context, t typeState, free int) (int, error) {
	allowed := free
	for _, limit := range limits {
		var err error
		allowed, err = limit(ctx, t, allowed)
		if err != nil || allowed <= 0 {
			return 0, err
		}
	}
	return allowed, nil
}

// limitByHold lets only Belfry's own alerts start during a hold, or in another environment's database.
func limitByHold(_ context.Context, t typeState, wanted int) (int, error) {
	if !isOwn(t.row.Name) && t.holds.Stops(t.hold, t.now) {
		return 0, nil
	}
	return wanted, nil
}

func limitByPause(_ context.Context, t typeState, wanted int) (int, error) {
	if t.row.Paused || t.row.RenamedTo != "" {
		return 0, nil
	}
	return wanted, nil
}

func limitByConcurrency(_ context.Context, t typeState, wanted int) (int, error) {
	if t.def.Concurrency == 0 {
		return wanted, nil
	}
	return min(wanted, t.def.Concurrency-int(t.row.Processing)), nil
}

// limitByService applies the rate, the concurrency and the state of the type's service. One that is down allows only its probe.
func limitByService(ctx context.Context, t typeState, wanted int) (int, error) {
	if t.def.Service == "" {
		return wanted, nil
	}
	room, err := t.services.room(ctx, t)
	return min(wanted, room), err
}

// limitByCapacity holds back a type whose action has no room at all, such as a
// pool that is down or full. It asks for one call, since a pool starts a worker
// for each, and how many jobs are due is not known yet.
func limitByCapacity(_ context.Context, t typeState, wanted int) (int, error) {
	if capacity := capacityOf(t.def.Action); capacity != nil && t.capacities.available(capacity, 1) == 0 {
		return 0, nil
	}
	return wanted, nil
}

// chooseFirst applies the limits that types share, the free workers and each
// capacity, to the jobs that mayStart allows. They are in the order in which they start.
func chooseFirst(jobs []db.QueuedJob, defs map[int64]*Type, c *capacities, free int) []db.QueuedJob {
	room := map[action.Capacity]int{}
	for _, job := range jobs {
		if capacity := capacityOf(defs[job.TypeID].Action); capacity != nil {
			room[capacity]++
		}
	}
	for capacity, due := range room {
		room[capacity] = c.available(capacity, min(due, free))
	}
	chosen := make([]db.QueuedJob, 0, min(len(jobs), free))
	for _, job := range jobs {
		capacity := capacityOf(defs[job.TypeID].Action)
		if len(chosen) < free && (capacity == nil || room[capacity] > 0) {
			room[capacity]--
			chosen = append(chosen, job)
		}
	}
	return chosen
}

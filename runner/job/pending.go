package job

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// Pending jobs are listed in the order in which they will start: those that are
// due by sort key, then the others by due time, and last those that wait for a
// processing twin. What is due is decided once for a listing, at the cursor's asOf.

func (c *cursor) isDue(job db.QueuedJob) bool { return startTime(job.SortKey) <= c.asOf }

// startTime is the due time, but for a blocked job later than that of any other.
func startTime(sortKey int64) int64 { return sortKey & (blockedBit | maxDue) }

func byStartTime(a, b db.QueuedJob) int {
	return cmp.Or(cmp.Compare(startTime(a.SortKey), startTime(b.SortKey)), inStartOrder(a, b))
}

func (c *cursor) nextPending(ctx context.Context) ([]db.QueuedJob, error) {
	var page []db.QueuedJob
	if c.isDue(c.last) {
		due, err := c.firstOfAllTypes(ctx, c.dueOfType, inStartOrder, c.size)
		if err != nil || len(due) == c.size {
			return due, err
		}
		page = due
	}
	future, err := c.firstOfAllTypes(ctx, c.futureOfType, byStartTime, c.size-len(page))
	return append(page, future...), err
}

type queueReader func(ctx context.Context, typeID int64) ([]db.QueuedJob, error)

func (c *cursor) firstOfAllTypes(
	ctx context.Context, read queueReader, order func(a, b db.QueuedJob) int, limit int,
) ([]db.QueuedJob, error) {
	var jobs []db.QueuedJob
	for _, t := range c.types {
		if t.Pending == 0 {
			continue
		}
		some, err := read(ctx, t.ID)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, some...)
	}
	slices.SortFunc(jobs, order)
	return jobs[:min(len(jobs), limit)], nil
}

// dueOfType reads the next due jobs, and jumps over each priority's future ones.
func (c *cursor) dueOfType(ctx context.Context, typeID int64) (due []db.QueuedJob, err error) {
	after := c.last
	for len(due) < c.size {
		jobs, err := c.queuedAfter(ctx, typeID, after)
		if err != nil {
			return nil, err
		}
		future := slices.IndexFunc(jobs, func(job db.QueuedJob) bool { return !c.isDue(job) })
		if future < 0 {
			return append(due, jobs...), nil
		}
		due = append(due, jobs[:future]...)
		after = lastAt(nextPriority(jobs[future].SortKey) - 1)
	}
	return due, nil
}

// futureOfType reads the next future jobs of each priority.
func (c *cursor) futureOfType(ctx context.Context, typeID int64) (future []db.QueuedJob, err error) {
	for base := int64(0); ; {
		jobs, err := c.queuedAfter(ctx, typeID, c.lastFutureIn(base))
		if err != nil || len(jobs) == 0 {
			return future, err
		}
		if first := jobs[0].SortKey &^ maxDue; first > base {
			// This priority has none, and the read has found the next that has any job.
			base = first
			continue
		}
		for _, job := range jobs {
			if job.SortKey&^maxDue == base {
				future = append(future, job)
			}
		}
		base = nextPriority(base)
	}
}

// lastFutureIn is where the listing has got to among the future jobs of the priority that starts at the sort key base.
func (c *cursor) lastFutureIn(base int64) db.QueuedJob {
	switch sameTime := base | dueOf(c.last.SortKey); {
	case isBlocked(base) && !isBlocked(c.last.SortKey):
		return lastAt(base - 1)
	case !isBlocked(base) && isBlocked(c.last.SortKey):
		return lastAt(base | maxDue)
	case c.isDue(c.last):
		return lastAt(base | c.asOf)
	case sameTime < c.last.SortKey:
		return lastAt(sameTime)
	case sameTime > c.last.SortKey:
		return lastAt(sameTime - 1)
	}
	return c.last
}

// lastAt comes after every job with this sort key.
func lastAt(sortKey int64) db.QueuedJob { return db.QueuedJob{SortKey: sortKey, JobID: math.MaxInt64} }

// queuedAfter can take two reads: the engines share no way to seek by a pair of columns.
func (c *cursor) queuedAfter(ctx context.Context, typeID int64, after db.QueuedJob) (jobs []db.QueuedJob, err error) {
	if after.JobID < math.MaxInt64 {
		ties, err := c.db.ListQueuedJobsAtSortKey(ctx, db.ListQueuedJobsAtSortKeyParams{
			TypeID: typeID, Place: after.SortKey, JobID: after.JobID, Limit: int32(c.size),
		})
		if err != nil {
			return nil, err
		}
		for _, id := range ties {
			jobs = append(jobs, db.QueuedJob{SortKey: after.SortKey, JobID: id})
		}
	}
	later, err := c.db.ListQueuedJobs(ctx, db.ListQueuedJobsParams{
		TypeID: typeID, Place: after.SortKey + 1, Limit: int32(c.size - len(jobs)),
	})
	for _, row := range later {
		jobs = append(jobs, db.QueuedJob{SortKey: row.Place, JobID: row.JobID})
	}
	return jobs, err
}

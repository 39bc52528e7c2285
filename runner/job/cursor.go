package job

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// cursor pages through the jobs of a filter, by the index that fits it best.
type cursor struct {
	queue  *Queue
	db     *db.DB
	filter Filter
	size   int
	// types has those that the filter allows.
	types []db.BelfryJobType
	// last is where the page before ended.
	last  db.QueuedJob
	atEnd bool
}

func (q *Queue) newCursor(ctx context.Context, f Filter, after int64, size int) (*cursor, error) {
	types, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return nil, err
	}
	if f.Type != "" {
		types = slices.DeleteFunc(types, func(t db.BelfryJobType) bool { return !strings.EqualFold(f.Type, t.Name) })
	}
	c := &cursor{queue: q, db: q.node.DB, filter: f, size: size, types: types, last: db.QueuedJob{JobID: after}}
	if after != 0 && f.Status == Pending {
		job, err := c.db.GetJobRow(ctx, after)
		if ignoreNoRows(err) != nil {
			return nil, err
		}
		c.last = db.QueuedJob{SortKey: job.Place, JobID: job.ID}
	}
	return c, nil
}

// nextPage reads up to size jobs, and returns those that match.
func (c *cursor) nextPage(ctx context.Context) ([]Job, error) {
	ids, err := c.nextIDs(ctx)
	if err != nil {
		return nil, err
	}
	c.atEnd = len(ids) < c.size
	jobs, err := c.queue.load(ctx, c.types, ids)
	return slices.DeleteFunc(jobs, func(job Job) bool { return !c.filter.matches(job) }), err
}

func (c *cursor) nextIDs(ctx context.Context) ([]int64, error) {
	f := c.filter
	if f.Status == Pending && f.IDs == nil && f.Cause == "" && f.UniqueKey == "" {
		return c.nextPendingIDs(ctx)
	}
	before := cmp.Or(c.last.JobID, math.MaxInt64)
	ids, err := c.candidates(ctx, before)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return id >= before || id <= 0 })
	slices.Sort(ids)
	ids = slices.Compact(ids)
	slices.Reverse(ids)
	ids = ids[:min(len(ids), c.size)]
	if len(ids) > 0 {
		c.last.JobID = ids[len(ids)-1]
	}
	return ids, nil
}

// candidates returns ids in any order, among them the highest size ids below before that can match.
func (c *cursor) candidates(ctx context.Context, before int64) (ids []int64, err error) {
	f := c.filter
	limit := int32(c.size)
	key := []byte(f.UniqueKey)
	switch {
	case len(c.types) == 0:
		return nil, nil
	case f.IDs != nil:
		return slices.Clone(f.IDs), nil
	case f.Cause != "" && f.Status != "" && f.Status != Failed:
		return nil, nil
	case f.UniqueKey != "" && (f.Status == Pending || f.Status == Processing):
		return c.ofEachType(func(typeID int64) ([]int64, error) {
			row, err := c.db.GetJobKey(ctx, db.GetJobKeyParams{TypeID: typeID, UniqueKey: key})
			return []int64{row.PendingID, row.ProcessingID}, ignoreNoRows(err)
		})
	case f.UniqueKey != "":
		return c.ofEachType(func(typeID int64) ([]int64, error) {
			return c.db.ListJobIDsByKey(ctx, db.ListJobIDsByKeyParams{TypeID: typeID, UniqueKey: key, ID: before, Limit: limit})
		})
	case f.Cause != "":
		return c.ofEachType(func(typeID int64) ([]int64, error) {
			page := db.ListJobIDsByCauseParams{TypeID: typeID, Cause: f.Cause, ID: before, Limit: limit}
			return c.db.ListJobIDsByCause(ctx, page)
		})
	case f.Status == Processing:
		err = c.queue.eachProcessing(ctx, func(_ db.BelfryJobClaim, job claimedJob) { ids = append(ids, job.id) })
		return ids, err
	case f.Status != "":
		return c.ofEachType(func(typeID int64) ([]int64, error) {
			page := db.ListEndedJobIDsParams{TypeID: typeID, Status: endStatusOf(f.Status), JobID: before, Limit: limit}
			return c.db.ListEndedJobIDs(ctx, page)
		})
	case f.Type != "":
		return c.db.ListJobIDsByType(ctx, db.ListJobIDsByTypeParams{TypeID: c.types[0].ID, ID: before, Limit: limit})
	default:
		return c.db.ListJobIDs(ctx, db.ListJobIDsParams{ID: before, Limit: limit})
	}
}

func (c *cursor) ofEachType(list func(typeID int64) ([]int64, error)) (ids []int64, err error) {
	for _, t := range c.types {
		some, err := list(t.ID)
		if err != nil {
			return nil, err
		}
		ids = append(ids, some...)
	}
	return ids, nil
}

// nextPendingIDs takes two reads for each type: the engines share no way to seek by a pair of columns.
func (c *cursor) nextPendingIDs(ctx context.Context) ([]int64, error) {
	var queued []db.QueuedJob
	limit := int32(c.size)
	for _, t := range c.types {
		ties, err := c.db.ListQueuedJobsAtSortKey(ctx, db.ListQueuedJobsAtSortKeyParams{
			TypeID: t.ID, Place: c.last.SortKey, JobID: c.last.JobID, Limit: limit,
		})
		if err != nil {
			return nil, err
		}
		for _, id := range ties {
			queued = append(queued, db.QueuedJob{SortKey: c.last.SortKey, JobID: id})
		}
		later, err := c.db.ListQueuedJobs(ctx, db.ListQueuedJobsParams{TypeID: t.ID, Place: c.last.SortKey + 1, Limit: limit})
		if err != nil {
			return nil, err
		}
		for _, row := range later {
			queued = append(queued, db.QueuedJob{SortKey: row.Place, JobID: row.JobID})
		}
	}
	slices.SortFunc(queued, inStartOrder)
	var ids []int64
	for _, job := range queued[:min(len(queued), c.size)] {
		ids = append(ids, job.JobID)
		c.last = job
	}
	return ids, nil
}

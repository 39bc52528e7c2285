package job

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
)

// cursor pages through the jobs of a filter, by the index that fits it best.
type cursor struct {
	db     *db.Queries
	filter Filter
	size   int
	// types has those that the filter allows.
	types []db.BelfryJobType
	// last is where the page before ended.
	last  db.QueuedJob
	atEnd bool
	// unloaded has the portions that the cursor has passed and nextPage has not returned.
	unloaded [][]Position
	// asOf is the time that parts due jobs from future ones.
	asOf int64
}

func (q *Queue) newCursor(ctx context.Context, f Filter, after Position, size int) (*cursor, error) {
	types, err := q.typesOf(ctx, f)
	if err != nil {
		return nil, err
	}
	c := &cursor{
		db:     q.node.DB.Queries,
		filter: f,
		size:   size,
		types:  types,
		last:   db.QueuedJob{SortKey: after.sortKey, JobID: after.ID},
		asOf:   cmp.Or(after.asOf, q.node.DB.Now().UnixMicro()),
	}
	// An id alone stands for wherever its job is now.
	if c.listsQueue() && after.ID != 0 && after.asOf == 0 {
		job, err := c.db.GetJobRow(ctx, after.ID)
		if ignoreNoRows(err) != nil {
			return nil, err
		}
		// A job outside the scope stands for what a missing one does.
		if f.Only != "" && !c.allowsType(job.TypeID) {
			job = jobRow{}
		}
		sortKey, err := queuedSortKey(ctx, c.db, job)
		if err != nil {
			return nil, err
		}
		c.last = db.QueuedJob{SortKey: sortKey, JobID: job.ID}
	}
	return c, nil
}

// typesOf returns the types that a filter allows.
func (q *Queue) typesOf(ctx context.Context, f Filter) ([]db.BelfryJobType, error) {
	types, err := q.node.DB.ListJobTypes(ctx)
	if f.Type != "" {
		types = slices.DeleteFunc(types, func(t db.BelfryJobType) bool { return !strings.EqualFold(f.Type, t.Name) })
	}
	return naming.Within(naming.Scope(f.Only), types, func(t db.BelfryJobType) string { return t.Name }), err
}

func (c *cursor) listsQueue() bool {
	f := c.filter
	return f.Status == Pending && f.IDs == nil && f.Cause == "" && f.UniqueKey == ""
}

// loadMatching returns those of the jobs at positions that match.
func (c *cursor) loadMatching(ctx context.Context, positions []Position) ([]Job, error) {
	positionOf := make(map[int64]Position, len(positions))
	for _, p := range positions {
		positionOf[p.ID] = p
	}
	jobs, err := load(ctx, c.db, c.types, idsOf(positions))
	if err != nil {
		return nil, err
	}
	for i := range jobs {
		jobs[i].position = positionOf[jobs[i].ID]
	}
	jobs = slices.DeleteFunc(jobs, func(job Job) bool { return !c.filter.matches(job) })
	return jobs, c.hideWaitsForOthers(ctx, jobs)
}

// next moves past up to size jobs that may match.
func (c *cursor) next(ctx context.Context) ([]Position, error) {
	read := c.nextNewest
	if c.listsQueue() {
		read = c.nextPending
	}
	jobs, err := read(ctx)
	if err != nil {
		return nil, err
	}
	c.atEnd = len(jobs) < c.size
	positions := make([]Position, len(jobs))
	for i, job := range jobs {
		c.last = job
		positions[i] = Position{ID: job.JobID}
		if c.listsQueue() {
			positions[i] = Position{ID: job.JobID, sortKey: job.SortKey, asOf: c.asOf}
		}
	}
	return positions, nil
}

func (c *cursor) nextNewest(ctx context.Context) ([]db.QueuedJob, error) {
	before := cmp.Or(c.last.JobID, math.MaxInt64)
	ids, err := c.candidates(ctx, before)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return id >= before || id <= 0 })
	slices.Sort(ids)
	ids = slices.Compact(ids)
	slices.Reverse(ids)
	jobs := make([]db.QueuedJob, min(len(ids), c.size))
	for i := range jobs {
		jobs[i].JobID = ids[i]
	}
	return jobs, nil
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
		err = eachProcessing(ctx, c.db, func(_ db.BelfryJobClaim, job claimedJob) { ids = append(ids, job.id) })
		return ids, err
	case f.Status != "":
		return c.ofEachType(func(typeID int64) ([]int64, error) {
			page := db.ListEndedJobIDsParams{TypeID: typeID, Status: endStatusOf(f.Status), JobID: before, Limit: limit}
			return c.db.ListEndedJobIDs(ctx, page)
		})
	case f.Type != "" || f.Only != "":
		return c.ofEachType(func(typeID int64) ([]int64, error) {
			return c.db.ListJobIDsByType(ctx, db.ListJobIDsByTypeParams{TypeID: typeID, ID: before, Limit: limit})
		})
	default:
		return c.db.ListJobIDs(ctx, db.ListJobIDsParams{ID: before, Limit: limit})
	}
}

func (c *cursor) ofEachType(list func(typeID int64) ([]int64, error)) (ids []int64, err error) {
	for _, t := range c.types {
		if statsOf(t).In(c.filter.Status) == 0 {
			continue
		}
		some, err := list(t.ID)
		if err != nil {
			return nil, err
		}
		ids = append(ids, some...)
	}
	return ids, nil
}

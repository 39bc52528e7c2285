package job

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// walk goes through ids by the index that fits a filter best.
type walk struct {
	*Queue
	filter Filter
	size   int
	// types has those that the filter allows.
	types []db.BelfryJobType
	// last is where the page before ended.
	last db.QueuedJob
}

func (q *Queue) walk(ctx context.Context, f Filter, after int64, size int) (*walk, error) {
	types, err := q.node.DB.ListJobTypes(ctx)
	types = slices.DeleteFunc(types, func(t db.BelfryJobType) bool { return f.Type != "" && !strings.EqualFold(f.Type, t.Name) })
	w := &walk{Queue: q, filter: f, size: size, types: types, last: db.QueuedJob{JobID: after}}
	if err == nil && after != 0 && f.Status == Pending {
		var job facts
		job, err = q.node.DB.GetJobFacts(ctx, after)
		w.last = db.QueuedJob{Place: job.Place, JobID: job.ID}
	}
	return w, unlessGone(err)
}

func (w *walk) next(ctx context.Context) (ids []int64, err error) {
	f, database := w.filter, w.node.DB
	before, limit := cmp.Or(w.last.JobID, math.MaxInt64), int32(w.size)
	switch {
	case len(w.types) == 0:
	case f.IDs != nil:
		ids = slices.Clone(f.IDs)
	case f.Cause != "" && f.Status != "" && f.Status != Failed:
	case f.UniqueKey != "" && (f.Status == Pending || f.Status == Processing):
		ids, err = w.ofEachType(func(typeID int64) ([]int64, error) {
			key, err := database.GetJobKey(ctx, db.GetJobKeyParams{TypeID: typeID, UniqueKey: []byte(f.UniqueKey)})
			return []int64{key.PendingID, key.ProcessingID}, unlessGone(err)
		})
	case f.UniqueKey != "":
		ids, err = w.ofEachType(func(typeID int64) ([]int64, error) {
			return database.ListJobIDsByKey(ctx, db.ListJobIDsByKeyParams{TypeID: typeID, UniqueKey: []byte(f.UniqueKey), ID: before, Limit: limit})
		})
	case f.Cause != "":
		ids, err = w.ofEachType(func(typeID int64) ([]int64, error) {
			return database.ListJobIDsByCause(ctx, db.ListJobIDsByCauseParams{TypeID: typeID, Cause: f.Cause, ID: before, Limit: limit})
		})
	case f.Status == Pending:
		return w.nextPending(ctx)
	case f.Status == Processing:
		err = w.eachProcessing(ctx, func(_ db.BelfryJobClaim, e entry) { ids = append(ids, e.id) })
	case f.Status != "":
		ids, err = w.ofEachType(func(typeID int64) ([]int64, error) {
			return database.ListEndedJobIDs(ctx, db.ListEndedJobIDsParams{TypeID: typeID, Status: endingOf(f.Status), JobID: before, Limit: limit})
		})
	case f.Type != "":
		ids, err = database.ListJobIDsByType(ctx, db.ListJobIDsByTypeParams{TypeID: w.types[0].ID, ID: before, Limit: limit})
	default:
		ids, err = database.ListJobIDs(ctx, db.ListJobIDsParams{ID: before, Limit: limit})
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return id >= before || id <= 0 })
	slices.Sort(ids)
	ids = slices.Compact(ids)
	slices.Reverse(ids)
	if ids = ids[:min(len(ids), w.size)]; len(ids) > 0 {
		w.last.JobID = ids[len(ids)-1]
	}
	return ids, err
}

func (w *walk) ofEachType(list func(typeID int64) ([]int64, error)) (ids []int64, err error) {
	for _, t := range w.types {
		some, err := list(t.ID)
		if err != nil {
			return nil, err
		}
		ids = append(ids, some...)
	}
	return ids, nil
}

// endingOf is 0 for a status that is no ending.
func endingOf(status Status) ending {
	for code, s := range endings {
		if s == status {
			return code
		}
	}
	return 0
}

// nextPending takes two reads a type: the engines share no way to seek by a pair of columns.
func (w *walk) nextPending(ctx context.Context) ([]int64, error) {
	var queued []db.QueuedJob
	for _, t := range w.types {
		ties, err := w.node.DB.ListQueuedJobsAtPlace(ctx, db.ListQueuedJobsAtPlaceParams{TypeID: t.ID, Place: w.last.Place, JobID: w.last.JobID, Limit: int32(w.size)})
		if err != nil {
			return nil, err
		}
		for _, id := range ties {
			queued = append(queued, db.QueuedJob{Place: w.last.Place, JobID: id})
		}
		behind, err := w.node.DB.ListQueuedJobs(ctx, db.ListQueuedJobsParams{TypeID: t.ID, Place: w.last.Place + 1, Limit: int32(w.size)})
		if err != nil {
			return nil, err
		}
		for _, row := range behind {
			queued = append(queued, db.QueuedJob{Place: row.Place, JobID: row.JobID})
		}
	}
	slices.SortFunc(queued, inStartOrder)
	var ids []int64
	for _, job := range queued[:min(len(queued), w.size)] {
		ids, w.last = append(ids, job.JobID), job
	}
	return ids, nil
}

package job

import (
	"context"
	"fmt"
	"iter"
)

// idPageSize bounds a read of ids alone.
const idPageSize = 5000

// IDs yields the ids of the jobs that match, some at a time, in the order of
// List. A pending job that is put off meanwhile can come twice.
func (q *Queue) IDs(ctx context.Context, f Filter) iter.Seq2[[]int64, error] {
	if f.IDs == nil && f.UniqueKey == "" && !f.scans() && f.Status != Processing {
		return q.indexedIDs(ctx, f)
	}
	return func(yield func([]int64, error) bool) {
		for jobs, err := range q.pages(ctx, f, Position{}, pageSize) {
			ids := make([]int64, len(jobs))
			for i, job := range jobs {
				ids[i] = job.ID
			}
			if !yield(ids, err) {
				return
			}
		}
	}
}

// indexedIDs is for a filter that an index answers without the jobs' rows.
func (q *Queue) indexedIDs(ctx context.Context, f Filter) iter.Seq2[[]int64, error] {
	return func(yield func([]int64, error) bool) {
		c, err := q.newCursor(ctx, f, Position{}, idPageSize)
		if err != nil {
			yield(nil, fmt.Errorf("list job ids: %w", err))
			return
		}
		for !c.atEnd {
			positions, err := c.next(ctx)
			if err != nil {
				yield(nil, fmt.Errorf("list job ids: %w", err))
				return
			}
			if !yield(idsOf(positions), nil) {
				return
			}
		}
	}
}

package job

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// An action on many jobs takes several transactions, between which jobs start.
// So jobs with an order key are retried oldest first, which keeps their order,
// and cancelled newest first, so that none is unblocked just before its own cancel.

type idOrder func(a, b int64) int

func oldestFirst(a, b int64) int { return cmp.Compare(a, b) }

func newestFirst(a, b int64) int { return cmp.Compare(b, a) }

// orderedLast sets aside the jobs with an order key, and yields only their ids and types at the end.
func orderedLast(pages iter.Seq2[[]Job, error], order idOrder) iter.Seq2[[]Job, error] {
	type orderedJob struct{ id, typeID int64 }
	return func(yield func([]Job, error) bool) {
		var ordered []orderedJob
		for page, err := range pages {
			var others []Job
			for _, job := range page {
				if job.OrderKey == "" {
					others = append(others, job)
				} else {
					ordered = append(ordered, orderedJob{job.ID, job.typeID})
				}
			}
			if (err != nil || len(others) > 0) && !yield(others, err) {
				return
			}
		}
		slices.SortFunc(ordered, func(a, b orderedJob) int { return order(a.id, b.id) })
		for some := range slices.Chunk(slices.Compact(ordered), pageSize) {
			page := make([]Job, len(some))
			for i, job := range some {
				page[i] = Job{ID: job.id, typeID: job.typeID}
			}
			if !yield(page, nil) {
				return
			}
		}
	}
}

// IDsToRetry is [Queue.IDs] for a caller that retries the jobs a few at a time. Those with an order key come last, oldest first.
//
// Deprecated: This is wiring for bulk actions. Use [Queue.Retry].
func (q *Queue) IDsToRetry(ctx context.Context, f Filter) iter.Seq2[[]int64, error] {
	return q.idsOrderedLast(ctx, f, oldestFirst)
}

// IDsToCancel is [Queue.IDs] for a caller that cancels the jobs a few at a time. Those with an order key come last, newest first.
//
// Deprecated: This is wiring for bulk actions. Use [Queue.Cancel].
func (q *Queue) IDsToCancel(ctx context.Context, f Filter) iter.Seq2[[]int64, error] {
	return q.idsOrderedLast(ctx, f, newestFirst)
}

func (q *Queue) idsOrderedLast(ctx context.Context, f Filter, order idOrder) iter.Seq2[[]int64, error] {
	return func(yield func([]int64, error) bool) {
		var ordered []int64
		for ids, err := range q.IDs(ctx, f) {
			if err != nil {
				yield(nil, err)
				return
			}
			some, err := q.node.DB.JobsWithOrderKey(ctx, ids)
			if err != nil {
				yield(nil, fmt.Errorf("list job ids: %w", err))
				return
			}
			ordered = slices.AppendSeq(ordered, maps.Keys(some))
			if !yield(slices.DeleteFunc(ids, func(id int64) bool { return some[id] }), nil) {
				return
			}
		}
		slices.SortFunc(ordered, order)
		if len(ordered) > 0 {
			yield(slices.Compact(ordered), nil)
		}
	}
}

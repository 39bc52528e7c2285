package job

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// pageSize bounds a read, and so the transaction of a bulk action.
const pageSize = 200

// Filter picks the jobs that match all of its set fields. The zero Filter picks every job.
type Filter struct {
	// IDs, empty but not nil, picks none.
	IDs       []int64
	Type      string
	Status    Status
	UniqueKey string
	Cause     string
	// Search is a job's id, or is looked for in its key, error and payload, in any letter case.
	Search string
	// SearchErrorsOnly keeps Search out of keys and payloads, for those who may not see them.
	SearchErrorsOnly bool
	// Progress, if set, is told after each batch of an action how many jobs it met. Its error ends the action.
	Progress func(met int) error
}

func (f Filter) matches(job Job) bool {
	return (f.Type == "" || strings.EqualFold(f.Type, job.Type)) &&
		(f.Status == "" || f.Status == job.Status) &&
		(f.UniqueKey == "" || f.UniqueKey == job.UniqueKey) &&
		(f.Cause == "" || f.Cause == job.Cause) &&
		(f.Search == "" || f.finds(job))
}

func (f Filter) finds(job Job) bool {
	text := job.LastError
	if !f.SearchErrorsOnly {
		text += "\n" + job.UniqueKey + "\n" + string(job.Payload)
	}
	return idIn(f.Search) == job.ID || strings.Contains(strings.ToLower(text), strings.ToLower(f.Search))
}

// idIn reads 17 or #17, and is 0 for other text.
func idIn(search string) int64 {
	id, _ := strconv.ParseInt(strings.TrimPrefix(search, "#"), 10, 64)
	return id
}

// List returns up to limit jobs from behind the id after: newest first, but
// pending ones in the order in which they start, from where the job after is now. A limit of 0 is 100.
func (q *Queue) List(ctx context.Context, f Filter, after int64, limit int) ([]Job, error) {
	limit = db.ListLimit(limit)
	size := min(limit, pageSize)
	if f.Search != "" {
		size = pageSize
	}
	list := []Job{}
	for jobs, err := range q.pages(ctx, f, after, size) {
		if err != nil {
			return nil, err
		}
		if list = append(list, jobs...); len(list) >= limit {
			return list[:limit], nil
		}
	}
	return list, nil
}

// Search returns the jobs that match f among the next depth, from behind the id
// after, that match its other fields. further is the after that goes on from there,
// or 0 at the end. With no after, jobs whose id or key is the search come first, however old.
func (q *Queue) Search(ctx context.Context, f Filter, after int64, depth int) (ids []int64, further int64, err error) {
	var exact []int64
	if after == 0 {
		if exact, err = q.named(ctx, f); err != nil {
			return nil, 0, err
		}
	}
	ids = append([]int64{}, exact...)
	others := f
	others.Search = ""
	for jobs, err := range q.pages(ctx, others, after, pageSize) {
		if err != nil {
			return nil, 0, err
		}
		for _, job := range jobs {
			if depth--; depth < 0 {
				return ids, after, nil
			}
			if after = job.ID; f.matches(job) && !slices.Contains(exact, job.ID) {
				ids = append(ids, job.ID)
			}
		}
	}
	return ids, 0, nil
}

// named looks the search up as an id and as a key.
func (q *Queue) named(ctx context.Context, f Filter) (ids []int64, err error) {
	var lookups []Filter
	if id := idIn(f.Search); id > 0 {
		byID := f
		byID.IDs = []int64{id}
		lookups = append(lookups, byID)
	}
	if f.Search != "" && !f.SearchErrorsOnly && f.UniqueKey == "" {
		byKey := f
		byKey.UniqueKey = f.Search
		lookups = append(lookups, byKey)
	}
	for _, lookup := range lookups {
		jobs, err := q.List(ctx, lookup, 0, pageSize)
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			if !slices.Contains(ids, job.ID) {
				ids = append(ids, job.ID)
			}
		}
	}
	return ids, nil
}

// pages yields the matching jobs. No query is open while a page is in use.
func (q *Queue) pages(ctx context.Context, f Filter, after int64, size int) iter.Seq2[[]Job, error] {
	return func(yield func([]Job, error) bool) {
		w, err := q.walk(ctx, f, after, size)
		for more := true; err == nil && more; {
			var ids []int64
			var jobs []Job
			if ids, err = w.next(ctx); err == nil {
				jobs, err = q.load(ctx, w.types, ids)
			}
			if jobs = slices.DeleteFunc(jobs, func(job Job) bool { return !f.matches(job) }); len(jobs) > 0 && !yield(jobs, nil) {
				return
			}
			more = len(ids) == size
		}
		if err != nil {
			yield(nil, fmt.Errorf("list jobs: %w", err))
		}
	}
}

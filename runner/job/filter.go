package job

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/jsontext"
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
	// OrderKey has no index for jobs that have ended, so it costs as much as Search. [Queue.InOrder] lists the others at once.
	OrderKey string
	Cause    string
	// Search is a job's id, or is looked for in its label, keys, error and payload, in any letter case.
	// In a payload, JSON's spacing and escapes make no difference.
	Search string
	// SearchErrorsOnly keeps Search out of keys and payloads, for those who may not see them.
	SearchErrorsOnly bool
	// SearchCodes makes Search look in an error's code in place of its text.
	SearchCodes bool
	// Only is a pattern of types, such as shop_a.*. With it, WaitsFor is never a job of another type.
	Only string
	// Progress, if set, is told after each batch of an action how many jobs it met. Its error ends the action.
	Progress func(met int) error
}

func (f Filter) matches(job Job) bool {
	return (f.Type == "" || strings.EqualFold(f.Type, job.Type)) &&
		(f.Status == "" || f.Status == job.Status) &&
		(f.UniqueKey == "" || f.UniqueKey == job.UniqueKey) &&
		(f.OrderKey == "" || f.OrderKey == job.OrderKey) &&
		(f.Cause == "" || f.Cause == job.Cause) &&
		(f.Search == "" || f.finds(job))
}

// scans reports whether jobs must be read in order to be passed over.
func (f Filter) scans() bool { return f.Search != "" || f.OrderKey != "" }

func (f Filter) finds(job Job) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(f.Search)) }
	errorText := job.LastError
	if f.SearchCodes {
		errorText = job.Code
	}
	if idIn(f.Search) == job.ID || has(job.Label) || has(errorText) {
		return true
	}
	return !f.SearchErrorsOnly && (has(job.UniqueKey) || has(job.OrderKey) || jsontext.Contains(string(job.Payload), f.Search))
}

// idIn reads 17 or #17, and is 0 for other text.
func idIn(search string) int64 {
	id, _ := strconv.ParseInt(strings.TrimPrefix(search, "#"), 10, 64)
	return id
}

// List returns up to limit jobs, or 100 for a limit of 0. They come newest first,
// or for the status Pending in the order in which they start. after is the id of
// the last job of the page before, or 0. A pending job can move, and the list then
// goes on from its new place; [Queue.Page] does not.
func (q *Queue) List(ctx context.Context, f Filter, after int64, limit int) ([]Job, error) {
	list := []Job{}
	err := q.visit(ctx, f, Position{ID: after}, db.ListLimit(limit), func(job Job) error {
		list = append(list, job)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return list, nil
}

func (q *Queue) visit(ctx context.Context, f Filter, after Position, limit int, visit func(Job) error) error {
	size := min(limit, pageSize)
	if f.scans() {
		size = pageSize
	}
	for jobs, err := range q.pages(ctx, f, after, size) {
		if err != nil {
			return err
		}
		for _, job := range jobs {
			limit--
			if err := visit(job); err != nil || limit == 0 {
				return err
			}
		}
	}
	return nil
}

// Search bounds the cost of f.Search and f.OrderKey: it reads up to depth jobs that match
// the other fields of f, and returns those that match these too. To read on, pass
// further as after; it is 0 at the end. When after is 0, jobs whose id or key is
// exactly f.Search come first, however old they are.
func (q *Queue) Search(ctx context.Context, f Filter, after int64, depth int) (ids []int64, further int64, err error) {
	var exact []int64
	if after == 0 {
		exact, err = q.exactMatches(ctx, f)
		if err != nil {
			return nil, 0, err
		}
	}
	ids = append([]int64{}, exact...)
	others := f
	others.Search = ""
	others.OrderKey = ""
	for jobs, err := range q.pages(ctx, others, Position{ID: after}, pageSize) {
		if err != nil {
			return nil, 0, err
		}
		for _, job := range jobs {
			if depth <= 0 {
				return ids, after, nil
			}
			depth--
			after = job.ID
			if f.matches(job) && !slices.Contains(exact, job.ID) {
				ids = append(ids, job.ID)
			}
		}
	}
	return ids, 0, nil
}

// exactMatches looks the search up as an id and as a key.
func (q *Queue) exactMatches(ctx context.Context, f Filter) (ids []int64, err error) {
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
	if f.Search != "" && !f.SearchErrorsOnly && f.IDs == nil {
		inOrder := f
		page := db.ListJobsOfOrderKeyParams{OrderKey: []byte(f.Search), Limit: pageSize}
		if inOrder.IDs, err = q.node.DB.ListJobsOfOrderKey(ctx, page); err != nil {
			return nil, fmt.Errorf("list the jobs of an order key: %w", err)
		}
		if len(inOrder.IDs) > 0 {
			lookups = append(lookups, inOrder)
		}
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

// pages yields the matching jobs, fewer than size at a time if they are large. No query is open while a page is in use.
func (q *Queue) pages(ctx context.Context, f Filter, after Position, size int) iter.Seq2[[]Job, error] {
	return func(yield func([]Job, error) bool) {
		c, err := q.newCursor(ctx, f, after, size)
		if err != nil {
			yield(nil, fmt.Errorf("list jobs: %w", err))
			return
		}
		for !c.atEnd || len(c.unloaded) > 0 {
			jobs, err := c.nextPage(ctx)
			if err != nil {
				yield(nil, fmt.Errorf("list jobs: %w", err))
				return
			}
			if len(jobs) > 0 && !yield(jobs, nil) {
				return
			}
		}
	}
}

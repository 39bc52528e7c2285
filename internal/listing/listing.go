// Package listing reads the records that a request names in its path, and the
// page of a list that it asks for in its query. Pages and the API share it, so
// a filter means the same in both. It finds only what is in the caller's scope.
package listing

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner"
)

// Reader reads from one runner.
type Reader struct {
	// SearchDepth is how many rows one search reads.
	SearchDepth int

	runner  *runner.Runner
	secrets *redact.Secrets
}

// New returns the Reader of r.
func New(r *runner.Runner) *Reader {
	return &Reader{SearchDepth: 10_000, runner: r, secrets: node.Of(r).Secrets}
}

// Page is one page of a list that is ordered by id.
type Page[T any] struct {
	Items []T
	After int64 // the request's cursor; 0 on the first page
	Next  int64 // the cursor of the next page; 0 on the last
}

// Cut takes rows that were fetched with a limit of size+1. It returns one page
// of them, and the key of its last row if more follow.
func Cut[T, K any](rows []T, size int, key func(T) K) (page []T, next K) {
	if len(rows) <= size {
		return rows, next
	}
	return rows[:size], key(rows[size-1])
}

// Searcher is Failures.Search or Jobs.Search.
type Searcher[F any] func(ctx context.Context, filter F, after int64, depth int) (ids []int64, further int64, err error)

// page returns one page of a search that reads depth rows, and the cursor of the next.
// It may be short or empty and still have a next.
func (search Searcher[F]) page(ctx context.Context, filter F, after int64, depth, size int) ([]int64, int64, error) {
	// Without a cursor, a search puts the row whose id is the text first, and that id would be a wrong cursor.
	ids, further, err := search(ctx, filter, cmp.Or(after, math.MaxInt64), depth)
	ids, next := Cut(ids, size, func(id int64) int64 { return id })
	return ids, cmp.Or(next, further), err
}

func sortLike[T any](rows []T, ids []int64, id func(T) int64) {
	slices.SortFunc(rows, func(a, b T) int { return slices.Index(ids, id(a)) - slices.Index(ids, id(b)) })
}

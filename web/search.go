package web

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/views"
)

// searcher is Failures.Search or Jobs.Search.
type searcher[F any] func(ctx context.Context, filter F, after int64, depth int) (ids []int64, further int64, err error)

// search looks through the stretch of rows that the request names. ids is never nil.
func search[F any](s *server, c echo.Context, in searcher[F], filter F) (ids []int64, stretch views.Stretch, err error) {
	stretch.Depth = s.searchDepth
	if stretch.From, err = idField(c, views.FieldFrom); err != nil {
		return nil, stretch, err
	}
	ids, stretch.Further, err = in(c.Request().Context(), filter, stretch.From, stretch.Depth)
	return ids, stretch, err
}

// searchToAct is what an action's search stands for: the rows that its confirmation counted, if it had one.
func searchToAct[F any](s *server, c echo.Context, in searcher[F], filter F) (ids []int64, err error) {
	if field(c, views.FieldFound) == "" {
		ids, _, err = search(s, c, in, filter)
		return ids, err
	}
	for text := range strings.SplitSeq(field(c, views.FieldFound), ",") {
		id, ok := parseID(text)
		if !ok {
			return nil, invalidParam("%s must be ids with commas between them", views.FieldFound)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// searchOnward is one page of a search for the API. It may be short or empty and still have a next.
func searchOnward[F any](s *server, c echo.Context, in searcher[F], filter F, after int64, size int) (ids []int64, next int64, err error) {
	// From behind an id nothing jumps the order, which would break the cursor.
	ids, further, err := in(c.Request().Context(), filter, cmp.Or(after, math.MaxInt64), s.searchDepth)
	ids, next = cutPage(ids, size, func(id int64) int64 { return id })
	return ids, cmp.Or(next, further), err
}

// pageOfIDs is the page behind the id after, or the first if that is no longer found.
func pageOfIDs(ids []int64, after int64) (page []int64, next int64) {
	return cutPage(ids[slices.Index(ids, after)+1:], pageSize, func(id int64) int64 { return id })
}

func sortLike[T any](rows []T, ids []int64, id func(T) int64) {
	slices.SortFunc(rows, func(a, b T) int { return slices.Index(ids, id(a)) - slices.Index(ids, id(b)) })
}

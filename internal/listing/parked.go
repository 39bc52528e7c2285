package listing

import (
	"context"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/views"
)

// ParkedFilter reads the filter of a list of parked items.
func ParkedFilter(c echo.Context) (failure.Filter, error) {
	state, err := form.Choice(c, views.FieldState, views.ParkedStates...)
	return failure.Filter{
		Queue:  strings.ToLower(form.Text(c, views.FieldQueue)),
		Only:   string(route.Caller(c).Only),
		State:  state,
		Cause:  form.Value(c, views.FieldCause),
		Search: form.Text(c, views.FieldSearch),
	}, err
}

// Parked returns one page of the items under a filter.
func (r *Reader) Parked(c echo.Context, filter failure.Filter, size int) (page Page[failure.Item], err error) {
	ctx := c.Request().Context()
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return page, err
	}
	if filter.Search == "" {
		items, err := r.runner.Failures.List(ctx, filter, page.After, size+1)
		page.Items, page.Next = Cut(items, size, recordID)
		return page, err
	}
	var ids []int64
	ids, page.Next, err = Searcher[failure.Filter](r.runner.Failures.Search).page(ctx, filter, page.After, r.SearchDepth, size)
	if err != nil {
		return page, err
	}
	page.Items, err = r.ParkedByID(ctx, ids)
	return page, err
}

// ParkedByID returns items in the order of ids.
func (r *Reader) ParkedByID(ctx context.Context, ids []int64) ([]failure.Item, error) {
	items, err := r.runner.Failures.List(ctx, failure.Filter{IDs: ids}, 0, len(ids))
	sortLike(items, ids, recordID)
	return items, err
}

// ParkedItem returns the item in the path.
func (r *Reader) ParkedItem(c echo.Context) (failure.Item, error) {
	id, err := form.PathID(c)
	if err != nil {
		return failure.Item{}, err
	}
	item, err := r.runner.Failures.Get(c.Request().Context(), id)
	if err == nil && !route.Caller(c).Only.Has(item.Queue) {
		return failure.Item{}, failure.ErrNotFound
	}
	return item, err
}

func recordID(item failure.Item) int64 { return item.ID }

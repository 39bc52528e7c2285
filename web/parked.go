package web

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/views"
)

func parkedFilter(c echo.Context) (failure.Filter, error) {
	state, err := choiceField(c, views.FieldState, views.ParkedStates...)
	return failure.Filter{
		Queue:  strings.ToLower(textField(c, views.FieldQueue)),
		State:  state,
		Cause:  field(c, views.FieldCause),
		Search: textField(c, views.FieldSearch),
	}, err
}

// listParked returns one page of the items that the query asks for.
func (s *server) listParked(c echo.Context, size int) (page views.ParkedPage, err error) {
	if page.Filter, err = parkedFilter(c); err != nil {
		return page, err
	}
	if page.After, err = idField(c, views.FieldAfter); err != nil {
		return page, err
	}
	if page.Filter.Search != "" {
		var ids []int64
		if ids, page.Next, err = searchOnward(s, c, s.runner.Failures.Search, page.Filter, page.After, size); err == nil {
			page.Items, err = s.parkedOf(c, ids)
		}
		return page, err
	}
	items, err := s.runner.Failures.List(c.Request().Context(), page.Filter, page.After, size+1)
	page.Items, page.Next = cutPage(items, size, func(item failure.Item) int64 { return item.ID })
	return page, err
}

func (s *server) findParked(c echo.Context) (failure.Item, error) {
	id, err := pathID(c)
	if err != nil {
		return failure.Item{}, err
	}
	return s.runner.Failures.Get(c.Request().Context(), id)
}

// searchParked is listParked for a page's search, which counts what it finds in its stretch.
func (s *server) searchParked(c echo.Context) (page views.ParkedPage, err error) {
	if page.Filter, err = parkedFilter(c); err != nil {
		return page, err
	}
	if page.After, err = idField(c, views.FieldAfter); err != nil {
		return page, err
	}
	var ids []int64
	if ids, page.Stretch, err = search(s, c, s.runner.Failures.Search, page.Filter); err != nil {
		return page, err
	}
	page.Total = len(ids)
	ids, page.Next = pageOfIDs(ids, page.After)
	page.Items, err = s.parkedOf(c, ids)
	return page, err
}

func (s *server) parkedOf(c echo.Context, ids []int64) ([]failure.Item, error) {
	items, err := s.runner.Failures.List(c.Request().Context(), failure.Filter{IDs: ids}, 0, len(ids))
	sortLike(items, ids, func(item failure.Item) int64 { return item.ID })
	return items, err
}

func (s *server) parkedPage(c echo.Context) (err error) {
	if field(c, views.FieldBulk) != "" {
		return s.bulkPage(c, views.SectionParked, views.PathParked)
	}
	ctx := c.Request().Context()
	var page views.ParkedPage
	if textField(c, views.FieldSearch) != "" {
		page, err = s.searchParked(c)
	} else if page, err = s.listParked(c, pageSize); err == nil {
		page.Total, err = s.runner.Failures.Count(ctx, page.Filter)
	}
	if err != nil {
		return err
	}
	if page.Groups, err = s.runner.Failures.Groups(ctx); err != nil {
		return err
	}
	page.Bulks = s.bulks.running(views.PathParked)
	return show(s, c, views.SectionParked, views.Parked, page)
}

func (s *server) parkedItemPage(c echo.Context) error {
	item, err := s.findParked(c)
	if err != nil {
		return err
	}
	page := views.ParkedItemPage{Item: item}
	if t, ok := s.runner.Tasks.Get(item.Queue); ok && t.Items != nil {
		page.Defined, page.Link = true, s.node.Secrets.Scrub(t.Items.LinkTo(item.ItemID))
	}
	return show(s, c, views.SectionParked, views.ParkedItem, page)
}

package web

import (
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/withhold"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// searchParked fills a page with one page of what its search finds.
func (s *server) searchParked(c echo.Context, page *views.ParkedPage) (err error) {
	filter := withhold.ItemSearch(route.Caller(c), page.Filter)
	var ids []int64
	if ids, page.Stretch, err = search(s, c, s.runner.Failures.Search, filter); err != nil {
		return err
	}
	page.Total = len(ids)
	ids, page.Next = pageOfIDs(ids, page.After)
	page.Items, err = s.lists.ParkedByID(c.Request().Context(), ids)
	return err
}

// listParked fills a page that has no search.
func (s *server) listParked(c echo.Context, page *views.ParkedPage) error {
	list, err := s.lists.Parked(c, page.Filter, pageSize)
	if err != nil {
		return err
	}
	page.Items = list.Items
	page.Next = list.Next
	page.Total, err = s.runner.Failures.Count(c.Request().Context(), page.Filter)
	return err
}

func (s *server) parkedPage(c echo.Context) (err error) {
	if form.Value(c, views.FieldBulk) != "" {
		return s.bulkPage(c, views.SectionParked, views.PathParked)
	}
	if form.Value(c, views.FieldNotification) != "" {
		return s.notifiedItemsPage(c)
	}
	ctx := c.Request().Context()
	var page views.ParkedPage
	if page.Filter, err = listing.ParkedFilter(c); err != nil {
		return err
	}
	if page.After, err = form.ID(c, views.FieldAfter); err != nil {
		return err
	}
	if page.Filter.Search != "" {
		err = s.searchParked(c, &page)
	} else {
		err = s.listParked(c, &page)
	}
	if err != nil {
		return err
	}
	if page.Groups, err = s.runner.Failures.Summary(ctx, page.Filter, views.MaxGroupsShown); err != nil {
		return err
	}
	if page.Retries, err = s.runner.Tasks.WaitingRetries(ctx, page.Filter.Queue, views.MaxRetriesShown+1); err != nil {
		return err
	}
	ids := make([]int64, len(page.Items))
	for i, item := range page.Items {
		ids[i] = item.ID
	}
	if page.InRetry, err = s.runner.Failures.InRetry(ctx, ids); err != nil {
		return err
	}
	if page.Bulks, err = s.runningActions(ctx, views.PathParked); err != nil {
		return err
	}
	return show(s, c, views.SectionParked, views.Parked, page)
}

func (s *server) parkedItemPage(c echo.Context) error {
	item, err := s.lists.ParkedItem(c)
	if err != nil {
		return err
	}
	inRetry, err := s.runner.Failures.InRetry(c.Request().Context(), []int64{item.ID})
	if err != nil {
		return err
	}
	page := views.ParkedItemPage{Item: item, InRetry: len(inRetry) > 0}
	t, err := s.runner.Tasks.Find(c.Request().Context(), item.Queue)
	if err != nil && !errors.Is(err, task.ErrUnknown) {
		return err
	}
	if t.Items != nil {
		page.Defined = true
		page.Link = s.node.Secrets.Scrub(t.Items.LinkTo(item.ItemID))
	}
	return show(s, c, views.SectionParked, views.ParkedItem, page)
}

func (s *server) cancelRetry(c echo.Context) error {
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	name, err := s.runner.Tasks.CancelRetry(c.Request().Context(), id, route.Caller(c).Name)
	if err != nil {
		return err
	}
	s.note(c, "retry.cancel", name, audit.Details{})
	return s.report(c, back(c, views.PathParked), goodNews("Cancelled the retry. The items that it had not tried stay as they were."))
}

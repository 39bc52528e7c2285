package web

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/clocktime"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/timeline"
	"github.com/belfry-cron/belfry/views"
)

func nameFilter(c echo.Context) views.NameFilter {
	return views.NameFilter{
		Search: strings.ToLower(form.Text(c, views.FieldSearch)),
		Group:  strings.TrimRight(strings.ToLower(form.Text(c, views.FieldGroup)), ".*"),
	}
}

// readWindow is a calendar day, or else the day up to a time, which is the end of this hour unless given.
func (s *server) readWindow(c echo.Context, page *views.TimelinePage) (w timeline.Window, err error) {
	clock := s.lists.Clock()
	page.Date = form.Text(c, views.FieldDate)
	if err := clocktime.CheckDay(page.Date); err != nil {
		return w, problem.InvalidParam("date %v, not %.40q", err, page.Date)
	}
	if page.Date != "" {
		if w.Start, err = clock.Since(page.Date); err != nil {
			return w, err
		}
		if w.End, err = clock.Until(page.Date); err == nil && !w.End.After(w.Start) {
			err = problem.InvalidParam("date must be in the years 1970 to 9998")
		}
		return w, err
	}
	until := form.Text(c, views.FieldUntil)
	if page.Until, err = clock.Until(until); err != nil {
		return w, problem.InvalidParam("until %v, not %.40q", err, until)
	}
	w.End = page.Until
	if until == "" {
		w.End = clock.Now.Truncate(time.Hour).Add(time.Hour).In(clock.Zone)
	}
	w.Start = w.End.AddDate(0, 0, -1)
	return w, nil
}

func (s *server) timelinePage(c echo.Context) error {
	ctx := c.Request().Context()
	page := views.TimelinePage{Filter: nameFilter(c)}
	window, err := s.readWindow(c, &page)
	if err != nil {
		return err
	}
	if text := form.Value(c, views.FieldPage); text != "" {
		number, ok := form.ParseID(text)
		if !ok {
			return problem.InvalidParam("page must be a positive whole number")
		}
		page.Page = int(number - 1)
	}
	tasks, err := s.runner.Tasks.Known(ctx)
	if err != nil {
		return err
	}
	descriptions := map[string]string{}
	for _, t := range tasks {
		descriptions[t.Name] = t.Description
	}
	page.Timeline, err = timeline.Read(ctx, s.node.DB, timeline.Query{
		Window: window,
		Tasks:  slices.Collect(maps.Keys(descriptions)),
		Wanted: func(name string) bool { return page.Filter.Matches(name, descriptions[name]) },
		Page:   page.Page,
	})
	if err != nil {
		return err
	}
	return show(s, c, views.SectionTimeline, views.Timeline, page)
}

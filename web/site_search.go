package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/withhold"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

const (
	// resultsShown is how many jobs or parked items the results show. Their own pages have the others.
	resultsShown = 10
	// shallowDepth is how many jobs and parked items are read for a text that has turned out to be an item's id.
	shallowDepth = 1000
)

// searchPage answers the search box.
func (s *server) searchPage(c echo.Context) (err error) {
	page := views.SearchPage{
		Typed: form.Value(c, views.FieldSearch),
		Text:  form.Text(c, views.FieldSearch),
		After: form.Value(c, views.FieldAfter),
	}
	if utf8.RuneCountInString(page.Text) > views.MaxSearchLength {
		return problem.InvalidParam("a search has at most %d characters", views.MaxSearchLength)
	}
	if page.Text == "" {
		return show(s, c, views.SectionSearch, views.Search, page)
	}
	page.Term = cmp.Or(strings.TrimSpace(strings.TrimPrefix(page.Text, "#")), page.Text)
	filter := failure.AttemptFilter{ItemID: page.Typed, Loose: true}
	if page.Attempts, page.Next, err = s.lists.Attempts(c, filter, pageSize); err != nil {
		return err
	}
	if page.After != "" {
		return show(s, c, views.SectionSearch, views.Search, page)
	}
	page.Depth = s.lists.SearchDepth
	if len(page.Attempts) > 0 {
		page.Depth = min(page.Depth, shallowDepth)
	}
	for _, find := range []func(echo.Context, *views.SearchPage) error{s.findNames, s.findRun, s.findParked, s.findJobs} {
		if err := find(c, &page); err != nil {
			return err
		}
	}
	return show(s, c, views.SectionSearch, views.Search, page)
}

// findNames finds tasks and job types. A task's name may be written as in its trigger URL.
func (s *server) findNames(c echo.Context, page *views.SearchPage) (err error) {
	term := strings.ToLower(page.Term)
	if page.Tasks, err = s.runner.Tasks.Known(c.Request().Context()); err != nil {
		return err
	}
	page.Tasks = slices.DeleteFunc(slices.Clone(page.Tasks), func(t task.Task) bool {
		return !strings.Contains(t.Name, strings.ReplaceAll(term, "/", ".")) && !strings.Contains(strings.ToLower(t.Description), term)
	})
	page.Types, err = s.runner.Jobs.Stats(c.Request().Context())
	page.Types = slices.DeleteFunc(page.Types, func(t job.Stats) bool { return !strings.Contains(t.Type, term) })
	return err
}

func (s *server) findRun(c echo.Context, page *views.SearchPage) error {
	id, ok := form.ParseID(page.Term)
	if !ok {
		return nil
	}
	run, err := s.runner.Runs.Get(c.Request().Context(), id)
	if errors.Is(err, task.ErrRunNotFound) {
		return nil
	}
	page.Run = &run
	return err
}

func (s *server) findParked(c echo.Context, page *views.SearchPage) error {
	ctx := c.Request().Context()
	// The attempts tell how the id is really written, and by that its record is found however old it is.
	var ids []int64
	for _, itemID := range page.ItemIDs() {
		if itemID == page.Term {
			continue
		}
		exact, _, err := s.runner.Failures.Search(ctx, failure.Filter{Search: itemID}, 0, 0)
		if err != nil {
			return err
		}
		ids = append(ids, exact...)
	}
	filter := withhold.ItemSearch(route.Caller(c), failure.Filter{Search: page.Term})
	found, further, err := s.runner.Failures.Search(ctx, filter, 0, page.Depth)
	if err != nil {
		return err
	}
	ids = slices.Concat(ids, slices.DeleteFunc(found, func(id int64) bool { return slices.Contains(ids, id) }))
	page.ParkedFound = views.Found{Total: len(ids), IsPartial: further != 0}
	ids = ids[:min(len(ids), resultsShown)]
	if len(ids) == 0 {
		return nil
	}
	if page.Parked, err = s.lists.ParkedByID(ctx, ids); err != nil {
		return err
	}
	page.InRetry, err = s.runner.Failures.InRetry(ctx, ids)
	return err
}

func (s *server) findJobs(c echo.Context, page *views.SearchPage) error {
	ctx := c.Request().Context()
	ids, further, err := s.runner.Jobs.Search(ctx, withhold.JobSearch(route.Caller(c), job.Filter{Search: page.Term}), 0, page.Depth)
	if err != nil {
		return err
	}
	page.JobsFound = views.Found{Total: len(ids), IsPartial: further != 0}
	return s.lists.JobsByID(ctx, ids[:min(len(ids), resultsShown)], s.listInto(&page.Jobs))
}

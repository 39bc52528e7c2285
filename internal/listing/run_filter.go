package listing

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/clocktime"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// RunFilter reads the filter and the cursor of a list of runs.
func (r *Reader) RunFilter(c echo.Context) (filter task.Filter, err error) {
	filter.Task = strings.ToLower(form.Text(c, views.FieldTask))
	filter.Status, err = form.Choice(c, views.FieldStatus, task.Running, task.OK, task.Skipped, task.Failed, task.Cancelled)
	if err != nil {
		return filter, err
	}
	if filter.Trigger, err = form.Choice(c, views.FieldTrigger, views.Triggers...); err != nil {
		return filter, err
	}
	if filter.After, err = form.ID(c, views.FieldAfter); err != nil {
		return filter, err
	}
	return r.WithTimes(filter, form.Text(c, views.FieldDate), form.Text(c, views.FieldSince), form.Text(c, views.FieldUntil))
}

// Clock reads times in the dashboard's zone.
func (r *Reader) Clock() clocktime.Reader {
	return clocktime.Reader{Zone: r.runner.Location(), Now: node.Of(r.runner).DB.Now()}
}

// WithTimes adds a business date and a period, as a person wrote them, to a filter. An error starts with its field's name.
func (r *Reader) WithTimes(filter task.Filter, date, since, until string) (_ task.Filter, err error) {
	if err := clocktime.CheckDay(date); err != nil {
		return filter, problem.InvalidParam("date %v, not %.40q", err, date)
	}
	filter.Date = date
	clock := r.Clock()
	if filter.Since, err = clock.Since(since); err != nil {
		return filter, problem.InvalidParam("since %v, not %.40q", err, since)
	}
	if filter.Until, err = clock.Until(until); err != nil {
		return filter, problem.InvalidParam("until %v, not %.40q", err, until)
	}
	if until != "" && filter.Since.After(filter.Until) {
		return filter, problem.InvalidParam("since must not be later than until")
	}
	return filter, nil
}

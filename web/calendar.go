package web

import (
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// calendar reads the month in the query. With none, a dated task gets the
// month of the last day that Run now would run, and any other gets no calendar.
func (s *server) calendar(c echo.Context, t task.Task) (*views.Calendar, error) {
	ctx := c.Request().Context()
	calendar := &views.Calendar{Today: s.node.DB.Now().In(t.Location).Format(time.DateOnly)}
	month := form.Text(c, views.FieldMonth)
	if month == "" {
		if !t.IsDated() {
			return nil, nil
		}
		due := t.DatesOn(calendar.Today)
		month = due[len(due)-1][:len(views.MonthLayout)]
	}
	var err error
	if calendar.Month, err = time.Parse(views.MonthLayout, month); err != nil {
		return nil, problem.InvalidParam("month must be written as YYYY-MM, such as %s",
			calendar.Today[:len(views.MonthLayout)])
	}
	from := calendar.Month.Format(time.DateOnly)
	to := calendar.Month.AddDate(0, 1, -1).Format(time.DateOnly)
	if calendar.Days, err = s.runner.Tasks.Calendar(ctx, t.Name, from, to); err != nil {
		return nil, err
	}
	calendar.Expected, err = s.runner.Schedules.ExpectedDates(ctx, t.Name, from, to)
	return calendar, err
}

func pickFields(c echo.Context) views.Pick {
	return views.Pick{Date: form.Text(c, views.FieldDate), Through: form.Text(c, views.FieldThrough)}
}

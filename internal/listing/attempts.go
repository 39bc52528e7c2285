package listing

import (
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/views"
)

// Attempts returns one page of the attempts under a filter that the caller may know of, and the cursor of the next.
func (r *Reader) Attempts(c echo.Context, filter failure.AttemptFilter, size int) ([]failure.Attempt, string, error) {
	filter.Allows = route.Caller(c).Only.Has
	attempts, next, err := r.runner.Failures.Attempts(c.Request().Context(), filter, form.Value(c, views.FieldAfter), size)
	if errors.Is(err, failure.ErrBadCursor) {
		return nil, "", problem.InvalidParam("%v", err)
	}
	return attempts, next, err
}

package web

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// formParams reads the params of the Run now form. The form shows defaults with their
// secrets masked, so a value that comes back as it was shown stands for the default.
func (s *server) formParams(c echo.Context, t task.Task) (map[string]string, error) {
	params := form.Params(c, t, views.FieldParam)
	shown := s.lists.MaskedDefaults(t)
	for name, value := range params {
		switch {
		case !strings.Contains(value, redact.Mark):
		case value == shown[name]:
			delete(params, name)
		default:
			return nil, problem.InvalidParam("%s has %s in place of a secret; type its value in full", name, redact.Mark)
		}
	}
	return params, nil
}

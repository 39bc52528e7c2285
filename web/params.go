package web

import (
	"maps"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// declaredParams picks a task's params out of the query and form, where their
// names follow prefix.
func declaredParams(c echo.Context, t task.Task, prefix string) map[string]string {
	params := map[string]string{}
	for name := range t.Params {
		if c.Request().Form.Has(prefix + name) {
			params[name] = field(c, prefix+name)
		}
	}
	return params
}

// formParams reads a dashboard's form, which was filled without secrets: a default that comes back as it was shown is the default.
func (s *server) formParams(c echo.Context, t task.Task) (map[string]string, error) {
	params, shown := declaredParams(c, t, views.FieldParam), s.shownDefaults(t)
	for name, value := range params {
		switch {
		case !strings.Contains(value, redact.Mark):
		case value == shown[name]:
			delete(params, name)
		default:
			return nil, invalidParam("%s has %s in place of a secret; type its value in full", name, redact.Mark)
		}
	}
	return params, nil
}

// shownDefaults leaves out the secrets that belfry.yaml may have put into a task's params.
func (s *server) shownDefaults(t task.Task) map[string]string {
	defaults := map[string]string{}
	for name, param := range t.Params {
		defaults[name] = s.node.Secrets.Scrub(param.Default)
	}
	return defaults
}

func (s *server) scrubParams(run task.Run) task.Run {
	run.Params = maps.Clone(run.Params)
	for name, value := range run.Params {
		run.Params[name] = s.node.Secrets.Scrub(value)
	}
	return run
}

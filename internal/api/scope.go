package api

import (
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// These are the scopes of the routes that name one thing in their path. A name
// is refused without a look at the database, so the answer cannot tell if it exists.

func byTask(c echo.Context) error { return checkTask(c, c.Param("name")) }

func byTriggeredTask(c echo.Context) error { return checkTask(c, triggeredName(c)) }

func checkTask(c echo.Context, name string) error {
	return checkName(c, name, fmt.Errorf("%w %.200q", task.ErrUnknown, name))
}

func byJobType(c echo.Context) error {
	name := c.Param("name")
	return checkName(c, name, problem.NotFound(fmt.Sprintf("%v %.200q", job.ErrUnknownType, name)))
}

func bySchedule(c echo.Context) error {
	name := c.Param("name")
	return checkName(c, name, fmt.Errorf("%w: %.20s %.200q", schedule.ErrNotFound, c.Param("kind"), name))
}

func byService(c echo.Context) error {
	name := c.Param("name")
	return checkName(c, name, fmt.Errorf("%w: %.200q", service.ErrUnknown, name))
}

// byQueue forbids, since a queue needs no declaring and so is never missing.
func byQueue(c echo.Context) error {
	name := c.Param("queue")
	return checkName(c, name, problem.Forbidden(fmt.Sprintf("the token is limited to %s, and the queue is %.200q", only(c), name)))
}

func checkName(c echo.Context, name string, refusal error) error {
	if only(c).Has(name) {
		return nil
	}
	return refusal
}

// byRecord is the scope of a route with an id in its path. read is that of package listing, which finds only the caller's.
func byRecord[T any](read func(echo.Context) (T, error)) route.Scope {
	return func(c echo.Context) error {
		_, err := read(c)
		return err
	}
}

// only is the names that the caller may know of.
func only(c echo.Context) naming.Scope { return route.Caller(c).Only }

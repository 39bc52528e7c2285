package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/failure"
)

func (a *API) queueRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/queues",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listQueues,
		OpenAPI: listUsage[failure.Streak]("listQueues", "List the item queues with their streaks of failures."),
	}, {
		Method: http.MethodGet,
		Path:   "/api/v1/queues/:queue/parked",
		Access: route.APIToken.With(auth.Read),
		Scope:  route.ByHandler,
		Handle: a.listQueueParked,
		OpenAPI: listUsage[queueItem]("listQueueParked", "List a queue's parked items. Leave out those that are not due.",
			stateFilter(), textFilter("cause"), searchFilter),
	}, {
		Method: http.MethodPost,
		Path:   "/api/v1/queues/:queue/results",
		Access: route.APIToken.With(auth.Enqueue),
		Scope:  byQueue,
		Handle: a.recordResults,
		OpenAPI: openapi.Usage{
			ID:      "recordResults",
			Summary: "Record up to 1000 results of your own loop. Delays are written like `5m`.",
			Body:    schemaFor[batch](),
			Answer:  schemaFor[batchAnswer](),
		},
	}}
}

func (a *API) listQueues(c echo.Context) error {
	streaks, err := a.streaks(c.Request().Context())
	if err != nil {
		return err
	}
	return answerOwn(c, streaks, func(s failure.Streak) string { return s.Queue })
}

func queueName(c echo.Context) (string, error) {
	name := strings.ToLower(c.Param("queue"))
	if err := naming.Check(name); err != nil {
		return "", problem.InvalidParam("that is no queue name: %v", err)
	}
	return name, nil
}

type queueItem struct {
	failure.Item
	// Due spares the caller from comparing its clock with the database's.
	Due bool `json:"due"`
}

func (a *API) listQueueParked(c echo.Context) error {
	queue, err := queueName(c)
	if err != nil {
		return err
	}
	size, err := pageSize(c)
	if err != nil {
		return err
	}
	filter, err := listing.ParkedFilter(c)
	if err != nil {
		return err
	}
	filter.Queue = queue
	page, err := a.Lists.Parked(c, filter, size)
	if err != nil {
		return err
	}
	now := a.Node.DB.Now()
	items := make([]queueItem, len(page.Items))
	for i, item := range page.Items {
		items[i] = queueItem{Item: item, Due: item.NextAttemptAt != nil && !item.NextAttemptAt.After(now)}
	}
	return answerList(c, items, idCursor(page.Next))
}

type batchAnswer struct {
	Status    string `json:"status"`
	Processed int    `json:"processed"`
	Failed    int    `json:"failed"`
	Skipped   int    `json:"skipped"`
	Later     int    `json:"later,omitempty"`
	Parked    int    `json:"parked"`
}

// recordResults is not audited: like enqueuing, it is the application's daily traffic.
func (a *API) recordResults(c echo.Context) error {
	queue, err := queueName(c)
	if err != nil {
		return err
	}
	// Ending a pass of such a queue would change the idempotency keys of the task's items.
	if t, err := a.Lists.Task(c.Request().Context(), queue); err == nil && t.Items != nil {
		return problem.InvalidParam("the task %s records the results of this queue itself; give your loop another name", queue)
	}
	var body batch
	if err := readJSON(c, &body); err != nil {
		return err
	}
	policy, err := body.policy()
	if err != nil {
		return err
	}
	results, err := body.results()
	if err != nil {
		return err
	}

	// A caller that hangs up has still done the work, so its results are recorded.
	ctx := context.WithoutCancel(c.Request().Context())
	pass, err := a.Runner.Failures.Begin(ctx, queue, policy, failure.Origin{})
	if err != nil {
		return err
	}
	outcomes := make([]failure.Result, len(results))
	for i, r := range results {
		outcomes[i] = failure.Result{ItemID: r.id, Outcome: r.outcome}
	}
	if err := pass.EndWith(ctx, outcomes); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, batchAnswer{
		Status:    "ok",
		Processed: len(body.Succeeded),
		Failed:    len(body.Failed),
		Skipped:   len(body.Skipped),
		Later:     len(body.Later),
		Parked:    pass.Parked(),
	})
}

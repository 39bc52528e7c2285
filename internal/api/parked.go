package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/failure"
)

func (a *API) parkedRoutes() []route.Route {
	return []route.Route{{
		Method: http.MethodGet,
		Path:   "/api/v1/parked",
		Access: route.APIToken.With(auth.Read),
		Scope:  route.ByHandler,
		Handle: a.listParked,
		OpenAPI: listUsage[failure.Item]("listParked", "List parked items, newest first.",
			textFilter("queue"), stateFilter(), textFilter("cause"), searchFilter),
	}, {
		Method: http.MethodPost,
		Path:   "/api/v1/parked/:id/retry",
		Access: route.APIToken.With(auth.Operate),
		Scope:  byRecord(a.Lists.ParkedItem),
		Handle: a.retryParked,
		OpenAPI: openapi.Usage{
			ID:      "retryParked",
			Summary: "Make an item due and run its task.",
			Query:   []openapi.Parameter{waitParameter},
			Answer:  outcomeSchema,
			Started: schemaFor[answer](),
		},
	}, {
		Method:  http.MethodPost,
		Path:    "/api/v1/parked/:id/dismiss",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byRecord(a.Lists.ParkedItem),
		Handle:  a.dismissParked,
		OpenAPI: changeUsage("dismissParked", "Leave an item out of every batch."),
	}, {
		Method:  http.MethodDelete,
		Path:    "/api/v1/parked/:id",
		Access:  route.APIToken.With(auth.Operate),
		Scope:   byRecord(a.Lists.ParkedItem),
		Handle:  a.clearParked,
		OpenAPI: changeUsage("clearParked", "Forget an item's record."),
	}}
}

func stateFilter() openapi.Parameter { return openapi.Query("state", schemaFor[failure.State](), "") }

func (a *API) listParked(c echo.Context) error {
	size, err := pageSize(c)
	if err != nil {
		return err
	}
	filter, err := listing.ParkedFilter(c)
	if err != nil {
		return err
	}
	page, err := a.Lists.Parked(c, filter, size)
	if err != nil {
		return err
	}
	return answerList(c, page.Items, idCursor(page.Next))
}

func (a *API) retryParked(c echo.Context) error {
	item, err := a.Lists.ParkedItem(c)
	if err != nil {
		return err
	}
	wait, err := form.Bool(c, "wait", true)
	if err != nil {
		return err
	}
	result, err := a.changeItem(c, bulk.RetryItems, item)
	if err != nil {
		return err
	}
	t, err := a.Lists.Task(c.Request().Context(), item.Queue)
	onAnotherNode := err == nil && t.Items != nil && !a.Runner.Tasks.RunsHere(t.Name)
	switch {
	case len(result.Tickets) == 0 && !onAnotherNode:
		return answerOK(c)
	case !wait || len(result.Tickets) == 0:
		// The run may wait long for its lock or its node, so it has no id yet.
		return c.JSON(http.StatusAccepted, answer{Status: "started"})
	}
	return answerRun(c, result.Tickets[0], true)
}

func (a *API) dismissParked(c echo.Context) error {
	item, err := a.Lists.ParkedItem(c)
	if err != nil {
		return err
	}
	if _, err := a.changeItem(c, bulk.DismissItems, item); err != nil {
		return err
	}
	return answerOK(c)
}

func (a *API) clearParked(c echo.Context) error {
	item, err := a.Lists.ParkedItem(c)
	if err != nil {
		return err
	}
	if _, err := a.changeItem(c, bulk.ClearItems, item); err != nil {
		return err
	}
	return answerOK(c)
}

func (a *API) changeItem(c echo.Context, verb bulk.Verb, item failure.Item) (bulk.Result, error) {
	req := bulk.OnItems(verb, failure.Filter{IDs: []int64{item.ID}})
	return bulk.Of(a.Runner).Do(c.Request().Context(), route.Caller(c).Name, req)
}

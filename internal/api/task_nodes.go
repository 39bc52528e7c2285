package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/route"
)

var (
	taskNodesMetric       = metric("task_nodes", "Serving nodes that can run the task.", "task")
	waitingTriggersMetric = metric("task_waiting_triggers", "Stored triggers that have not started.", "task")
)

func (a *API) forgetTask(c echo.Context) error {
	if err := a.Changes.ForgetTask(c.Request().Context(), route.Caller(c), c.Param("name")); err != nil {
		return err
	}
	return answerOK(c)
}

// placement has, by task, the serving nodes that can run it and how many of its triggers wait.
type placement struct {
	nodes   map[string][]string
	waiting map[string]int
}

func (a *API) readPlacement(ctx context.Context) (placement, error) {
	nodes, err := a.Runner.Tasks.Nodes(ctx)
	if err != nil {
		return placement{}, err
	}
	requests, err := a.Runner.Tasks.WaitingRequests(ctx, "")
	waiting := map[string]int{}
	for _, request := range requests {
		waiting[request.Task]++
	}
	return placement{nodes: nodes, waiting: waiting}, err
}

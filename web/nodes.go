package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// maxNodeWork bounds the runs, and the jobs, that the list of nodes reads.
const maxNodeWork = 1000

func (s *server) nodesPage(c echo.Context) error {
	ctx := c.Request().Context()
	members, err := s.node.Members(ctx)
	if err != nil {
		return err
	}
	runs, err := s.runner.Runs.List(ctx, task.Filter{Status: task.Running, Limit: maxNodeWork})
	if err != nil {
		return err
	}
	jobs, err := s.runner.Jobs.List(ctx, job.Filter{Status: job.Processing}, 0, maxNodeWork)
	if err != nil {
		return err
	}
	nodes := make([]views.Node, len(members))
	for i, member := range members {
		nodes[i] = views.Node{Member: member, Jobs: map[string]int{}}
	}
	for _, run := range runs {
		if i := node.StartedBy(members, run.Node, run.StartedAt); i >= 0 {
			nodes[i].Runs = append(nodes[i].Runs, run)
		}
	}
	for _, j := range jobs {
		if j.StartedAt == nil {
			continue
		}
		if i := node.StartedBy(members, j.Node, *j.StartedAt); i >= 0 {
			nodes[i].Jobs[j.Type]++
		}
	}
	lost, err := s.node.Lost(ctx)
	if err != nil {
		return err
	}
	page := views.NodesPage{Nodes: nodes, Lost: lost, Partial: max(len(runs), len(jobs)) == maxNodeWork}
	return show(s, c, views.SectionNodes, views.Nodes, page)
}

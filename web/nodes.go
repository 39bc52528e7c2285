package web

import (
	"slices"
	"time"

	"github.com/labstack/echo/v4"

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
		if n := startedBy(nodes, run.Node, run.StartedAt); n != nil {
			n.Runs = append(n.Runs, run)
		}
	}
	for _, j := range jobs {
		if j.StartedAt == nil {
			continue
		}
		if n := startedBy(nodes, j.Node, *j.StartedAt); n != nil {
			n.Jobs[j.Type]++
		}
	}
	page := views.NodesPage{Nodes: nodes, Partial: max(len(runs), len(jobs)) == maxNodeWork}
	return show(s, c, views.SectionNodes, views.Nodes, page)
}

// startedBy finds the node that started some work. A restarted container keeps
// its name, so the time of the start tells the two nodes apart.
func startedBy(nodes []views.Node, name string, started time.Time) *views.Node {
	for i, n := range slices.Backward(nodes) {
		if n.Name == name && !n.StartedAt.After(started) {
			return &nodes[i]
		}
	}
	return nil
}

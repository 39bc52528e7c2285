package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/catalog"
	"github.com/belfry-cron/belfry/internal/node"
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
	jobs, err := s.processingJobs(ctx, maxNodeWork)
	if err != nil {
		return err
	}
	servers, err := catalog.Servers(ctx, s.node.DB.Queries, s.node.DB.Now())
	if err != nil {
		return err
	}
	labels := map[int64][]string{}
	for _, server := range servers {
		labels[server.ID] = server.Labels
	}
	nodes := make([]views.Node, len(members))
	for i, member := range members {
		nodes[i] = views.Node{Member: member, Labels: labels[member.ID], Jobs: map[string]int{}}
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
	pools, err := s.runner.Pools(ctx)
	if err != nil {
		return err
	}
	page := views.NodesPage{Nodes: nodes, Lost: lost, Pools: pools, Partial: max(len(runs), len(jobs)) == maxNodeWork}
	return show(s, c, views.SectionNodes, views.Nodes, page)
}

// overdueNodes returns the other nodes that have missed heartbeats, for a section whose pages show work as running.
// The overview and the list of nodes say more about them, and so get none.
func (s *server) overdueNodes(c echo.Context, section views.Section) ([]node.Member, error) {
	showsWork := []views.Section{views.SectionTasks, views.SectionRuns, views.SectionJobs, views.SectionLocks}
	if !slices.Contains(showsWork, section) {
		return nil, nil
	}
	members, err := s.node.Members(c.Request().Context())
	return slices.DeleteFunc(members, func(m node.Member) bool { return m.Self || !m.Overdue }), err
}

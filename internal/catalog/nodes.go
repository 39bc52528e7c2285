package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// Server is a serving node, and the tasks that it has.
type Server struct {
	ID           int64
	Name, Origin string
	Labels       []string
	// Runs are those of Defines that runs_on allows it.
	Defines, Runs []string
}

// Servers returns the serving nodes that have not missed their heartbeats, oldest first.
func Servers(ctx context.Context, q *db.Queries, now time.Time) ([]Server, error) {
	rows, err := q.ListNodeTasks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the tasks of the nodes: %w", err)
	}
	var servers []Server
	for _, row := range rows {
		if node.IsOverdue(row.BelfryNode, now) {
			continue
		}
		has := row.BelfryNodeTask
		servers = append(servers, Server{
			ID: has.NodeID, Name: row.BelfryNode.Name, Origin: has.Origin,
			Labels: strings.Fields(has.Labels), Defines: strings.Fields(has.Defines), Runs: strings.Fields(has.Runs),
		})
	}
	return servers, nil
}

// Running returns the names of the servers that can run a task.
func Running(servers []Server, task string) []string {
	names := []string{}
	for _, server := range servers {
		if slices.Contains(server.Runs, task) {
			names = append(names, server.Name)
		}
	}
	return names
}

// Defining finds a server that defines a task.
func Defining(servers []Server, task string) (Server, bool) {
	for _, server := range servers {
		if slices.Contains(server.Defines, task) {
			return server, true
		}
	}
	return Server{}, false
}

package views

import (
	"slices"
	"time"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/task"
)

func (f Frame) silenceWords(m node.Member) string {
	return m.Name + " was last heard from " + relative(m.SeenAt, f.Now)
}

// nodeDoubt says why work that a node started may no longer be running, or nothing.
func (f Frame) nodeDoubt(p HomePage, name string, started time.Time) string {
	i := node.StartedBy(p.Nodes, name, started)
	switch {
	case i < 0:
		return "It may have stopped: " + name + " has left the nodes"
	case p.Nodes[i].Self:
		return ""
	case p.Nodes[i].Overdue:
		return "It may have stopped: " + f.silenceWords(p.Nodes[i])
	}
	// A live lock ends with its process, long before a heartbeat is missed.
	if slices.ContainsFunc(p.Locks, func(row lock.Row) bool { return row.Node == name && row.RunID != 0 && !row.Live }) {
		return "It may have stopped: " + name + " has lost a lock"
	}
	return ""
}

func (f Frame) jobDoubt(p HomePage, j job.Job) string {
	if j.StartedAt == nil {
		return ""
	}
	return f.nodeDoubt(p, j.Node, *j.StartedAt)
}

func orInDoubt(s status, doubt string) status {
	if doubt != "" {
		return statusInDoubt
	}
	return s
}

// backfillStatus is that of a running backfill's current run.
func (f Frame) backfillStatus(p HomePage, b task.BackfillState) status {
	for _, run := range p.Running {
		if run.ID == b.RunID && f.nodeDoubt(p, run.Node, run.StartedAt) != "" {
			return statusInDoubt
		}
	}
	return statusRunning
}

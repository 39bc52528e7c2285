// Package poolstate shares the state of a node's pools through the database, so
// that any node can show every worker, and an outage rings the bell once.
//
// Each node keeps a report for each pool that it has used. An outage lasts for
// as long as any report of the pool says that it is down. Such a report outlives
// its node, because under `belfry tick` every minute has a new one.
package poolstate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/pool"
)

// staleAfter is how long a node that is gone may still be followed by another on its host, as one tick is by the next.
const staleAfter = 10 * time.Minute

// Pools is the pools of one node. It is safe for concurrent use.
type Pools struct {
	node *node.Node
	role string

	mu sync.Mutex
	// reported has the names for which this node has written a report.
	reported map[string]bool
	stopped  bool
}

// New returns the pools that n's tasks, job types and live work use.
func New(n *node.Node, role string) *Pools {
	p := &Pools{node: n, role: role, reported: map[string]bool{}}
	n.AddUpkeep(node.Upkeep{Clean: p.removeOld})
	return p
}

// open returns the pools, oldest first. After a reload live work may still use an older one of the same name.
func (p *Pools) open() (pools []*pool.Pool) {
	for _, a := range p.node.Actions.Open() {
		if found, ok := a.(*pool.Pool); ok {
			pools = append(pools, found)
		}
	}
	return pools
}

// Replace replaces every worker after its call in hand.
func (p *Pools) Replace() {
	for _, found := range p.open() {
		found.Replace()
	}
}

// statuses has, for each name, the status of the newest pool with the workers of all.
func (p *Pools) statuses() map[string]pool.Status {
	byName := map[string]pool.Status{}
	for _, found := range p.open() {
		status := found.Status()
		for i, w := range status.Workers {
			status.Workers[i].Work.ItemID = p.node.Secrets.Summary(w.Work.ItemID, 255)
		}
		status.Workers = slices.Insert(status.Workers, 0, byName[status.Name].Workers...)
		byName[status.Name] = status
	}
	return byName
}

// List returns each pool of each live node, and the outages that nodes have left behind, by name and node.
// This node's are as they are now, and the others' as of their last heartbeat.
func (p *Pools) List(ctx context.Context) ([]pool.Report, error) {
	rows, err := p.node.DB.ListPoolReports(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the pools: %w", err)
	}
	now := p.node.DB.Now()
	self := p.node.Membership().ID
	own := p.statuses()
	var reports []pool.Report
	downSince := map[string]*time.Time{}
	for _, row := range rows {
		stored := row.BelfryPoolReport
		status, defined := own[stored.Pool]
		if stored.DownSince != nil {
			downSince[stored.Pool] = stored.DownSince
		}
		switch {
		case stored.NodeID == self && defined && isUntried(status):
			// A reload ends no outage until a worker has shown that it starts.
			status.Down = stored.LastError
			own[stored.Pool] = status
		case stored.NodeID == self:
		case !row.LiveNode.Valid && !defined && now.Sub(stored.SeenAt) > staleAfter:
			// The pool has been removed from the file.
		case status.Proven && p.supersedes(stored, row.LiveNode.Valid, now):
		case !row.LiveNode.Valid:
			stored.Workers = "[]"
			reports = append(reports, reportOf(stored))
		default:
			reports = append(reports, reportOf(stored))
		}
	}
	for name, status := range own {
		report := pool.Report{Status: status, NodeID: self, Node: p.node.Name}
		if status.Down != "" {
			report.DownSince = cmp.Or(downSince[name], &now)
		}
		reports = append(reports, report)
	}
	slices.SortFunc(reports, func(a, b pool.Report) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.NodeID, b.NodeID))
	})
	return reports, nil
}

func reportOf(row db.BelfryPoolReport) pool.Report {
	report := pool.Report{
		Status: pool.Status{Name: row.Pool, Size: int(row.Size), Down: row.LastError},
		NodeID: row.NodeID, Node: row.NodeName, DownSince: row.DownSince,
	}
	_ = json.Unmarshal([]byte(row.Workers), &report.Workers) // only save writes the column
	return report
}

// Probe starts a worker in each pool that is reported down and that this node has
// not tried, so that an outage ends with the deploy that mends it and not with the next call.
func (p *Pools) Probe(ctx context.Context) error {
	newest := map[string]*pool.Pool{}
	for _, found := range p.open() {
		newest[found.Status().Name] = found
	}
	for name, found := range newest {
		if !isUntried(found.Status()) || !p.node.Actions.RunsHere(found) {
			continue
		}
		down, err := p.node.DB.ListDownReportsOfPool(ctx, name)
		if err != nil {
			return fmt.Errorf("read the outage of pool %s: %w", name, err)
		}
		if len(down) > 0 {
			found.Available(1)
		}
	}
	return nil
}

func isUntried(status pool.Status) bool { return status.Down == "" && !status.Proven }

// removeOld needs no look at the nodes, since a live one writes its reports at each heartbeat.
func (p *Pools) removeOld(ctx context.Context, cleaning *node.Cleaning) error {
	upBefore := p.node.DB.Now().Add(-staleAfter)
	downBefore := slices.MinFunc([]time.Time{upBefore, cleaning.Before}, time.Time.Compare)
	err := p.node.DB.DeleteOldPoolReports(ctx, db.DeleteOldPoolReportsParams{DownBefore: downBefore, UpBefore: upBefore})
	if err != nil {
		return fmt.Errorf("remove old reports on pools: %w", err)
	}
	return nil
}

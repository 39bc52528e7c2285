package poolstate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/pool"
)

// Report writes this node's reports, and rings the bell for an outage that has begun.
// A node that has started no worker runs no statement.
func (p *Pools) Report(ctx context.Context) (failed error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return nil
	}
	statuses := p.statuses()
	for name, status := range statuses {
		if isUntried(status) && len(status.Workers) == 0 && !p.reported[name] {
			continue
		}
		p.reported[name] = true
		if err := p.node.DB.Tx(ctx, func(tx *db.Tx) error { return p.save(ctx, tx, status) }); err != nil {
			failed = errors.Join(failed, fmt.Errorf("report on pool %s: %w", name, err))
		}
	}
	for name := range p.reported {
		if _, open := statuses[name]; open {
			continue
		}
		err := p.node.DB.DeletePoolReport(ctx, db.DeletePoolReportParams{Pool: name, NodeID: p.node.Membership().ID})
		if err != nil {
			return errors.Join(failed, fmt.Errorf("remove the report on pool %s: %w", name, err))
		}
		delete(p.reported, name)
	}
	return failed
}

func (p *Pools) save(ctx context.Context, tx *db.Tx, status pool.Status) error {
	workers, err := json.Marshal(status.Workers)
	if err != nil {
		return err
	}
	report := db.SavePoolReportParams{
		Pool: status.Name, NodeID: p.node.Membership().ID, NodeName: p.node.Name, NodeRole: p.role,
		Size: int64(status.Size), Workers: string(workers), LastError: status.Down, SeenAt: tx.Now,
	}
	if err := tx.LockPool(ctx, status.Name); err != nil {
		return err
	}
	down, err := tx.ListDownReportsOfPool(ctx, status.Name)
	if err != nil {
		return err
	}
	var outageBegan *time.Time
	for _, row := range down {
		old := row.BelfryPoolReport
		outageBegan = old.DownSince
		switch {
		case isUntried(status) && old.NodeID == report.NodeID:
			// A reload ends no outage until a worker has shown that it starts.
			report.LastError = old.LastError
		case !isUntried(status) && p.supersedes(old, row.LiveNode.Valid, tx.Now):
			if err := tx.DeletePoolReport(ctx, db.DeletePoolReportParams{Pool: old.Pool, NodeID: old.NodeID}); err != nil {
				return err
			}
		}
	}
	if report.LastError != "" {
		report.DownSince = cmp.Or(outageBegan, &tx.Now)
	}
	if err := tx.SavePoolReport(ctx, report); err != nil {
		return err
	}
	if report.DownSince == nil || outageBegan != nil {
		return nil
	}
	return event.Write(ctx, tx, event.PoolDown{Pool: status.Name, Node: p.node.Name, Error: status.Down})
}

// supersedes reports whether what this node has found of a pool replaces another node's report that it is down.
// A pool may work here and be broken on a host whose next tick is yet to come.
func (p *Pools) supersedes(old db.BelfryPoolReport, nodeIsLive bool, now time.Time) bool {
	if nodeIsLive {
		return false
	}
	return old.NodeRole == "serve" || hostOf(old.NodeName) == hostOf(p.node.Name) || now.Sub(old.SeenAt) > staleAfter
}

func hostOf(nodeName string) string {
	host, _, _ := strings.Cut(nodeName, ":")
	return host
}

// Stop writes the last reports, before the pools are closed. Without it a short-lived node would take an outage with it.
func (p *Pools) Stop() {
	const limit = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if err := p.Report(ctx); err != nil {
		p.node.Log.Warn("the last state of the pools was not stored", "error", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
}

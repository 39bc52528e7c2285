package task

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/catalog"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// WaitingForNode is the reason for skipping a trigger while no node that can run its task is serving.
// The trigger is made up when one serves or ticks.
const WaitingForNode = "waiting_for_node"

// carryInterval is how often a caller looks at the request that it has carried to another node.
const carryInterval = 200 * time.Millisecond

// placeGate keeps a run off a node that does not define its task or lacks its label.
func placeGate(ctx context.Context, next nextRun) (verdict, error) {
	if next.runsHere {
		return verdict{}, nil
	}
	refusal := next.waitsForNode()
	if !next.canBeStored() || next.stored != nil {
		return refusal, nil
	}
	servers, err := catalog.Servers(ctx, next.queries, next.now)
	refusal.carry = len(catalog.Running(servers, next.task.Name)) > 0
	return refusal, err
}

func (p plan) waitsForNode() verdict {
	which := "that has the task"
	if p.task.RunsOn != "" {
		which = "with the label " + p.task.RunsOn
	}
	message := "no node " + which + " is serving; it runs as soon as one serves or ticks"
	return verdict{reason: WaitingForNode, message: message, staysDue: true, makeUp: true}
}

// carried follows a request that another node runs, and answers its ticket as a run here would.
type carried struct {
	*execution
	id int64
	// reported is how many days Request.Progress has been given.
	reported int
}

// carry stores the request for a node that can run it, and waits for its end. The request outlives this process.
func (e *execution) carry(ctx context.Context, first nextRun) (Run, error) {
	storing, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	first.now = e.set.node.DB.Now()
	id, err := e.set.node.DB.InsertRequest(storing, first.newRequest())
	if err != nil {
		return Run{}, e.unavailable(fmt.Errorf("store the trigger for another node: %w", err))
	}
	c := &carried{execution: e, id: id}
	ticker := time.NewTicker(carryInterval)
	defer ticker.Stop()
	for lastSeen := time.Now(); ; <-ticker.C {
		row, run, err := c.look(ctx)
		if err == nil && row.EndedAt != nil && run.Status != Running {
			return run, faultOf(row)
		}
		if err == nil {
			lastSeen = time.Now()
		}
		if e.set.working.Err() != nil || time.Since(lastSeen) > e.set.node.Timeout {
			return Run{}, fmt.Errorf("%w: %s was carried to another node, and its outcome is not known here: %w",
				ErrUnavailable, e.task.Name, cmp.Or(err, errShutdown))
		}
	}
}

// look returns the request and its latest run, and does what they call for.
func (c *carried) look(ctx context.Context) (db.BelfryRequest, Run, error) {
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	row, err := c.set.node.DB.GetRequest(ctx, c.id)
	if err != nil {
		return row, Run{}, err
	}
	if row.FirstRunID == 0 {
		return row, Run{}, c.whileWaiting(ctx, row)
	}
	if err := c.report(ctx, row); err != nil {
		return row, Run{}, err
	}
	run, err := c.set.history.Get(ctx, row.LastRunID)
	if err != nil || row.EndedAt != nil && run.Status != Running {
		return row, run, err
	}
	return row, run, c.whileRunning(ctx, row)
}

// whileWaiting drops a request that was cancelled. If no node is left to take it, it is skipped and made up later.
func (c *carried) whileWaiting(ctx context.Context, row db.BelfryRequest) error {
	if row.EndedAt != nil {
		return nil
	}
	if cause := context.Cause(c.ticket.wanted); cause != nil {
		_, err := c.set.endRequest(ctx, c.id, 0, cause)
		return err
	}
	first := nextRun{plan: c.plan, date: c.days[0], queries: c.set.node.DB.Queries, now: c.set.node.DB.Now()}
	refusal, err := placeGate(ctx, first)
	if err != nil || refusal.carry {
		return err
	}
	// The skip takes the request, so that it cannot also run.
	first.stored = &row
	skipping := &execution{plan: first.plan, set: c.set, log: c.log}
	if _, err = skipping.skip(ctx, first, refusal); errors.Is(err, node.ErrNotDue) {
		return nil
	}
	return err
}

// whileRunning passes a cancel on, and ends the run of a node that has died, since no other may be there to do it.
func (c *carried) whileRunning(ctx context.Context, row db.BelfryRequest) error {
	if cause := context.Cause(c.ticket.wanted); cause != nil {
		who := c.set.node.Secrets.Summary(strings.TrimPrefix(cause.Error(), cancelledBy("").Error()), 255)
		stop := db.AskToStopAfterRunParams{ID: row.LastRunID, CancelledBy: cmp.Or(who, "request")}
		if err := c.set.node.DB.AskToStopAfterRun(ctx, stop); err != nil {
			return err
		}
	}
	members, err := c.set.node.Members(ctx)
	if err != nil {
		return err
	}
	for _, member := range members {
		if member.ID == row.NodeID && member.DeadAt.After(c.set.node.DB.Now()) {
			return nil
		}
	}
	if err := c.set.node.Evict(ctx); err != nil {
		return err
	}
	return errors.Join(c.set.node.Recover(ctx), c.set.endIfLeft(ctx, row))
}

// report tells the caller of the start, and of each day that has been dealt with.
func (c *carried) report(ctx context.Context, row db.BelfryRequest) error {
	if row.NodeID != 0 && !c.ticket.started.isGiven() {
		first, err := c.set.history.Get(ctx, row.FirstRunID)
		if err != nil {
			return err
		}
		c.ticket.started.give(first.asStarted(), nil)
	}
	if c.req.Progress == nil || row.Progress == "" {
		return nil
	}
	var days []Progress
	err := json.Unmarshal([]byte(row.Progress), &days)
	for ; err == nil && c.reported < len(days); c.reported++ {
		day := days[c.reported]
		if day.Run.ID != 0 {
			if day.Run, err = c.set.history.Get(ctx, day.Run.ID); err != nil {
				return err
			}
		}
		c.req.Progress(day)
	}
	return err
}

// asStarted is a run as it was when it started.
func (r Run) asStarted() Run {
	return Run{
		ID: r.ID, Task: r.Task, Trigger: r.Trigger, Who: r.Who, Node: r.Node, Date: r.Date,
		Params: r.Params, Forced: r.Forced, StartedAt: r.StartedAt, Status: Running, Count: 1,
	}
}

// faultOf gives back the kind of error with which a request ended on its node.
func faultOf(row db.BelfryRequest) error {
	if row.Fault == "" {
		return nil
	}
	for _, kind := range []error{ErrInvalidParam, ErrBackfillNotFound, ErrUnavailable} {
		if rest, ok := strings.CutPrefix(row.Fault, kind.Error()); ok {
			return fmt.Errorf("%w%s", kind, rest)
		}
	}
	return fmt.Errorf("%w: %s did not run: %s", ErrUnavailable, row.Task, row.Fault)
}

package task

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// A trigger that cannot run where or when it comes is a row of belfry_requests:
//
//	carry, makeUp ──▶ waiting ──takeRequest──▶ taken ──endRequest──▶ ended
//
// takeRequest is part of the transaction that records the first start or the skip, so
// a request runs once however many nodes try it, and a crash before that loses nothing.
//
// A carried request has a caller who waits, and is answered as if it had come to its node.
// One to make up was already skipped, so it waits for whatever a schedule would wait for.

// endedRequestAge is how long a caller has to read how its request ended.
const endedRequestAge = time.Hour

// ErrRequestNotFound says that a stored trigger has started or was cancelled.
var ErrRequestNotFound = errors.New("that trigger no longer waits")

// WaitingRequest is a stored trigger whose run has not started.
type WaitingRequest struct {
	ID      int64
	Task    string
	Trigger Trigger
	Who     string
	// Days are the business dates that it will run, oldest first.
	Days    []string
	AskedAt time.Time
}

// WaitingRequests returns the stored triggers of one task or, with no name, of all, oldest first.
func (s *Set) WaitingRequests(ctx context.Context, name string) ([]WaitingRequest, error) {
	rows, err := s.node.DB.ListOpenRequests(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the stored triggers: %w", err)
	}
	var waiting []WaitingRequest
	for _, row := range rows {
		if row.FirstRunID == 0 && (name == "" || row.Task == name) {
			waiting = append(waiting, WaitingRequest{
				ID: row.ID, Task: row.Task, Trigger: Trigger(row.TriggerKind), Who: row.Who,
				Days: strings.Fields(row.Days), AskedAt: row.AskedAt,
			})
		}
	}
	return waiting, nil
}

// CancelRequest drops a stored trigger that waits, and returns its task's name.
func (s *Set) CancelRequest(ctx context.Context, id int64, who string) (name string, err error) {
	dropped, err := s.endRequest(ctx, id, 0, cancelledBy(who))
	if err != nil {
		return "", err
	}
	if !dropped {
		return "", ErrRequestNotFound
	}
	row, err := s.node.DB.GetRequest(ctx, id)
	return row.Task, err
}

// endRequest ends a request that a node has taken or, with a nodeID of 0, one that waits.
func (s *Set) endRequest(ctx context.Context, id, nodeID int64, fault error) (ended bool, err error) {
	end := db.EndRequestParams{ID: id, NodeID: nodeID, EndedAt: new(s.node.DB.Now())}
	if fault != nil {
		end.Fault = s.node.Secrets.Summary(fault.Error(), maxMessage)
	}
	found, err := s.node.DB.EndRequest(ctx, end)
	if err != nil {
		return false, fmt.Errorf("end stored trigger %d: %w", id, err)
	}
	return found > 0, nil
}

// removeOldRequests keeps those of a task that has left its file as long as runs, since the change may be undone.
func (s *Set) removeOldRequests(ctx context.Context, c *node.Cleaning) error {
	if err := s.node.DB.DeleteEndedRequests(ctx, new(s.node.DB.Now().Add(-endedRequestAge))); err != nil {
		return fmt.Errorf("remove ended triggers: %w", err)
	}
	if err := s.node.DB.DeleteRequestsOfRetiredTasks(ctx, c.Before); err != nil {
		return fmt.Errorf("remove the triggers of retired tasks: %w", err)
	}
	return nil
}

// isMadeUp reports whether the plan makes up a trigger that was skipped.
func (o origin) isMadeUp() bool { return o.stored != nil && o.stored.MakeUp }

// newRequest is what is left of the plan, as a row. It leaves out the params that
// have their defaults, which may be secret or masked.
func (next nextRun) newRequest() db.InsertRequestParams {
	params := maps.Clone(next.req.Params)
	maps.DeleteFunc(params, func(name, value string) bool { return value == next.task.Params[name].Default })
	row := db.InsertRequestParams{
		Task: next.task.Name, TriggerKind: string(next.req.Trigger), Who: next.req.Who,
		FirstDate: next.req.Date, LastDate: next.req.Through, Days: strings.Join(next.days, " "),
		Params: paramsText(params), Forced: next.req.Force, AskedAt: next.now,
	}
	switch {
	case !next.firstStart.IsZero():
		row.BackfillID = next.backfillID
		row.Days = strings.Join(slices.DeleteFunc(slices.Clone(next.days), func(day string) bool { return day < next.date }), " ")
	case next.resumes != nil:
		row.BackfillID = next.resumes.ID
	}
	return row
}

// canBeStored is false for what waits in a row of its own: a due time, and a retry of parked items.
func (next nextRun) canBeStored() bool {
	return !next.retriesItems() && (next.due == nil || !next.firstStart.IsZero())
}

// makeUp stores a skipped trigger, for those of its days that do not wait already with the same params.
// The task's row is locked.
func (next nextRun) makeUp(ctx context.Context, tx *db.Tx) error {
	row := next.newRequest()
	row.MakeUp = true
	waiting, err := tx.ListRequestsToMakeUp(ctx, row.Task)
	if err != nil {
		return err
	}
	days := strings.Fields(row.Days)
	for _, other := range waiting {
		if other.Params != row.Params || other.Forced != row.Forced || other.BackfillID != row.BackfillID {
			continue
		}
		before := len(days)
		theirs := strings.Fields(other.Days)
		days = slices.DeleteFunc(days, func(day string) bool { return slices.Contains(theirs, day) })
		if len(days) == before || !next.req.byHand() || requestOf(other).byHand() {
			continue
		}
		// A person's trigger passes a pause, and must not lose that to cron's.
		err := tx.SetRequestTrigger(ctx, db.SetRequestTriggerParams{ID: other.ID, TriggerKind: row.TriggerKind, Who: row.Who})
		if err != nil {
			return err
		}
	}
	if len(days) == 0 {
		return nil
	}
	row.Days = strings.Join(days, " ")
	_, err = tx.InsertRequest(ctx, row)
	return err
}

func requestOf(row db.BelfryRequest) Request {
	return Request{
		Task: row.Task, Trigger: Trigger(row.TriggerKind), Who: row.Who,
		Date: row.FirstDate, Through: row.LastDate, Params: paramsOf(row.Params), Force: row.Forced,
	}
}

// takeRequest ties the stored request, if there is one, to its run or its skip. If another node was first, it undoes that.
func (e *execution) takeRequest(ctx context.Context, tx *db.Tx, next nextRun, run Run) error {
	if e.stored == nil {
		return nil
	}
	if !next.firstStart.IsZero() {
		return tx.SetLastRunOfRequest(ctx, db.SetLastRunOfRequestParams{ID: e.stored.ID, LastRunID: run.ID})
	}
	take := db.TakeRequestParams{ID: e.stored.ID, RunID: run.ID, EndedAt: run.EndedAt}
	if run.Status == Running {
		take.NodeID = e.nodeID
	}
	taken, err := tx.TakeRequest(ctx, take)
	if err == nil && taken == 0 {
		return node.ErrNotDue
	}
	return err
}

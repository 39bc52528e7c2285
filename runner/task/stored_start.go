package task

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// errLockBusy says that a stored request waits for its lock.
var errLockBusy = fmt.Errorf("%w for its lock", node.ErrStaysDue)

// StartWaiting starts the stored triggers that can run on this node now, oldest first, and
// returns the tickets of those that are running. Runner.Serve and Runner.Tick call it.
//
// Deprecated: This is wiring for package runner. Use Runner.Serve or Runner.Tick.
func (s *Set) StartWaiting(ctx context.Context) (tickets []*Ticket, failed error) {
	rows, err := s.node.DB.ListOpenRequests(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the stored triggers: %w", err)
	}
	held := s.node.Hold.Stops(s.node.Hold.Last(), s.node.DB.Now())
	busy := map[string]bool{}
	for _, row := range rows {
		if row.FirstRunID != 0 {
			failed = errors.Join(failed, s.endIfLeft(ctx, row))
			continue
		}
		if !s.RunsHere(row.Task) || row.MakeUp && (held || busy[row.Task]) {
			continue
		}
		ticket, err := s.startStored(ctx, row)
		busy[row.Task] = busy[row.Task] || ticket != nil || errors.Is(err, errLockBusy)
		if ticket != nil {
			tickets = append(tickets, ticket)
		}
		if err != nil && !errors.Is(err, node.ErrStaysDue) && !errors.Is(err, node.ErrNotDue) && !errors.Is(err, errShutdown) {
			failed = errors.Join(failed, fmt.Errorf("start the stored trigger of %s: %w", row.Task, err))
		}
	}
	return tickets, failed
}

// startStored returns no ticket for a request that was skipped, or that can never run.
func (s *Set) startStored(ctx context.Context, row db.BelfryRequest) (*Ticket, error) {
	ticket, err := s.startFromRow(ctx, row)
	if errors.Is(err, ErrInvalidParam) && row.MakeUp {
		return nil, s.failRequest(ctx, row, err)
	}
	if errors.Is(err, ErrInvalidParam) || errors.Is(err, ErrBackfillNotFound) {
		_, err = s.endRequest(ctx, row.ID, 0, err)
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	if run, err := ticket.Started(ctx); err != nil || run.Status != Running {
		return nil, err
	}
	return ticket, nil
}

// failRequest records a failed run for a request whose task has changed, since no caller is there to be told.
func (s *Set) failRequest(ctx context.Context, row db.BelfryRequest, fault error) error {
	return s.node.DB.Tx(ctx, func(tx *db.Tx) (err error) {
		if err := tx.LockTask(ctx, row.Task); err != nil {
			return err
		}
		run := Run{
			Task: row.Task, Trigger: Trigger(row.TriggerKind), Who: row.Who, Node: s.node.Name, Date: strings.Fields(row.Days)[0],
			Params: paramsOf(row.Params), Forced: row.Forced, StartedAt: tx.Now, Status: Running,
		}
		e := &execution{plan: plan{origin: origin{stored: &row}}, set: s, nodeID: s.node.Membership().ID}
		if run.ID, err = e.insertRun(ctx, tx, run); err != nil {
			return err
		}
		run.Status = Failed
		run.Code = ErrorCode(fault)
		run.Message = s.node.Secrets.Summary(fault.Error(), maxMessage)
		run.EndedAt = &tx.Now
		if err := e.takeRequest(ctx, tx, nextRun{}, run); err != nil {
			return err
		}
		_, err = tx.EndRun(ctx, db.EndRunParams{
			ID: run.ID, EndedAt: run.EndedAt, Status: string(run.Status), Code: run.Code, Message: run.Message, Result: []byte{},
		})
		if err != nil {
			return err
		}
		return afterEnd(ctx, tx, run)
	})
}

func (s *Set) startFromRow(ctx context.Context, row db.BelfryRequest) (*Ticket, error) {
	from := origin{stored: &row}
	if row.BackfillID != 0 {
		b, err := s.getBackfill(ctx, row.BackfillID)
		if err != nil {
			return nil, err
		}
		from.resumes = &b
	}
	req := requestOf(row)
	if !from.isMadeUp() {
		req.Progress = s.storeProgress(context.WithoutCancel(ctx), row.ID)
	}
	return s.start(ctx, req, from)
}

// storeProgress returns a Request.Progress that passes each day on to the caller on another node.
func (s *Set) storeProgress(ctx context.Context, id int64) func(Progress) {
	var days []Progress
	return func(day Progress) {
		if day.Run.ID != 0 {
			day.Run = Run{ID: day.Run.ID}
		}
		days = append(days, day)
		// Its fields always encode.
		text, _ := json.Marshal(days)
		ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
		defer cancel()
		// After an error the next day's write makes up for it.
		_ = s.node.DB.SetRequestProgress(ctx, db.SetRequestProgressParams{
			ID: id, NodeID: s.node.Membership().ID, Progress: string(text),
		})
	}
}

// finishRequest tells the caller on another node that the execution has ended, if it took a stored request.
func (e *execution) finishRequest(ctx context.Context, fault error) {
	if e.stored == nil || e.runID == 0 {
		return
	}
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	// After an error endIfLeft does it.
	_, _ = e.set.endRequest(ctx, e.stored.ID, e.nodeID, fault)
}

// endIfLeft ends a taken request whose node has gone, or was this one and could not record the end.
func (s *Set) endIfLeft(ctx context.Context, row db.BelfryRequest) error {
	if row.NodeID == s.node.Membership().ID {
		if s.isExecuting(row.ID) {
			return nil
		}
	} else if found, err := s.node.DB.CountNode(ctx, row.NodeID); err != nil || found > 0 {
		return err
	}
	_, err := s.endRequest(ctx, row.ID, row.NodeID, nil)
	return err
}

// countExecution adds to the executions of a stored request in this process. The caller holds mu.
func (s *Set) countExecution(from origin, change int) {
	if from.stored == nil {
		return
	}
	s.requests[from.stored.ID] += change
	if s.requests[from.stored.ID] == 0 {
		delete(s.requests, from.stored.ID)
	}
}

func (s *Set) isExecuting(requestID int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[requestID] > 0
}

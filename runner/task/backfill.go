package task

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// ErrBackfillNotFound says that a backfill has no days left, or was discarded.
var ErrBackfillNotFound = errors.New("no such backfill")

// BackfillState is a request for several days that has some left.
type BackfillState struct {
	ID            int64
	Task          string
	From, Through string
	Total         int
	// Left has the days still to run, oldest first.
	Left []string
	// NeedForce has those of them that Resume would pass over although they are not done.
	NeedForce []string
	// Running is false once an error, a cancel or a crash has stopped it.
	Running, Forced bool
	Who             string
	// PassedOver is set for days that a pause or a disabled schedule left, until they are resumed. They have no run.
	PassedOver bool
	// RunID is its latest run, and Message that run's.
	RunID   int64
	Message string
}

// Progress tells of a day that a request has dealt with.
type Progress struct {
	// Done counts this day too.
	Done, Total int
	// Run has no ID for a day that was passed over as done.
	Run Run
}

// Backfills returns every node's requests with days left, oldest first.
func (s *Set) Backfills(ctx context.Context) ([]BackfillState, error) {
	states, err := listBackfills(ctx, s.node.DB.Queries)
	if err != nil {
		return nil, err
	}
	for i, b := range states {
		if b.Running || b.Forced {
			continue
		}
		t, err := s.Find(ctx, b.Task)
		if errors.Is(err, ErrUnknown) {
			continue
		}
		if err != nil {
			return nil, err
		}
		states[i].NeedForce, err = s.needForce(ctx, t, b.Left)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

func listBackfills(ctx context.Context, q *db.Queries) ([]BackfillState, error) {
	rows, err := q.ListBackfills(ctx)
	if err != nil {
		return nil, fmt.Errorf("list backfills: %w", err)
	}
	states := make([]BackfillState, len(rows))
	for i, r := range rows {
		b := r.BelfryBackfill
		states[i] = BackfillState{
			ID: b.ID, Task: b.Task, From: b.FirstDate, Through: b.LastDate, Total: int(b.Total), Left: strings.Fields(b.Days),
			Running: r.HeldLock.Valid || r.Status.String == string(Running),
			Forced:  b.Forced, Who: b.Who, RunID: b.RunID, Message: r.Message.String,
			PassedOver: b.RunID == 0,
		}
		switch {
		case states[i].PassedOver:
			states[i].Message = "it was paused, disabled or being renamed"
		case states[i].Running || r.Status.String != string(OK):
		case r.CancelledBy.String != "":
			states[i].Message = cancelledBy(r.CancelledBy.String).Error()
		default:
			states[i].Message = "it was stopped between two days, or a day has work left"
		}
	}
	return states, nil
}

func (s *Set) getBackfill(ctx context.Context, id int64) (db.BelfryBackfill, error) {
	b, err := s.node.DB.GetBackfill(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return b, ErrBackfillNotFound
	}
	if err != nil {
		return b, fmt.Errorf("read backfill %d: %w", id, err)
	}
	return b, nil
}

// Resume runs the days that a backfill has left, with its params.
func (s *Set) Resume(ctx context.Context, id int64, who string) (*Ticket, error) {
	b, err := s.getBackfill(ctx, id)
	if err != nil {
		return nil, err
	}
	t, err := s.Find(ctx, b.Task)
	if err != nil {
		return nil, err
	}
	req := Request{Task: b.Task, Trigger: Backfill, Who: who, Force: b.Forced, Params: t.stillDeclared(paramsOf(b.Params))}
	return s.start(ctx, req, origin{resumes: &b})
}

func saveDays(ctx context.Context, tx *db.Tx, b db.BelfryBackfill, left []string) error {
	if len(left) == 0 {
		_, err := tx.DeleteBackfill(ctx, b.ID)
		return err
	}
	days := strings.Join(left, " ")
	return tx.SaveBackfill(ctx, db.SaveBackfillParams{ID: b.ID, Days: days, RunID: b.RunID, LockToken: b.LockToken})
}

// removeFromBackfills takes the date of a run that has nothing left off its own backfill and,
// if that date is done, off every other one.
func removeFromBackfills(ctx context.Context, tx *db.Tx, run Run, done bool) error {
	backfills, err := tx.ListBackfillsOfTask(ctx, run.Task)
	if err != nil {
		return err
	}
	for _, b := range backfills {
		days := strings.Fields(b.Days)
		i := slices.Index(days, run.Date)
		if i < 0 || b.RunID != run.ID && !done {
			continue
		}
		if err := saveDays(ctx, tx, b, slices.Delete(days, i, i+1)); err != nil {
			return err
		}
	}
	return nil
}

func paramsText(params map[string]string) string {
	// A map of strings always encodes.
	text, _ := json.Marshal(params)
	return string(text)
}

func paramsOf(text string) (params map[string]string) {
	// Only paramsText writes these columns.
	_ = json.Unmarshal([]byte(text), &params)
	return params
}

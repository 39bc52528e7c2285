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
	// Running is false once an error, a cancel or a crash has stopped it.
	Running, Forced bool
	Who             string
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
	rows, err := s.node.DB.ListBackfills(ctx)
	if err != nil {
		return nil, fmt.Errorf("list backfills: %w", err)
	}
	states := make([]BackfillState, len(rows))
	for i, r := range rows {
		b := r.BelfryBackfill
		states[i] = BackfillState{
			ID: b.ID, Task: b.Task, From: b.FirstDate, Through: b.LastDate, Total: int(b.Total), Left: strings.Fields(b.Days),
			Running: r.HeldLock.Valid || r.Status.String == string(Running), Forced: b.Forced, Who: b.Who, RunID: b.RunID, Message: r.Message.String,
		}
		if r.Status.String == string(OK) && !states[i].Running {
			states[i].Message = "it was stopped between two days, or a day has work left"
		}
	}
	return states, nil
}

// Resume runs the days that a backfill has left, with its params.
func (s *Set) Resume(ctx context.Context, id int64, who string) (*Ticket, error) {
	b, err := s.node.DB.GetBackfill(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrBackfillNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("read backfill %d: %w", id, err)
	}
	req := Request{Task: b.Task, Trigger: Backfill, Who: who, Force: b.Forced}
	if t, ok := s.Get(b.Task); ok {
		req.Params = t.stillDeclared(paramsOf(b.Params))
	}
	return s.start(ctx, &execution{req: req, days: strings.Fields(b.Days), resumes: func(other db.BelfryBackfill) bool { return other.ID == id }})
}

// Discard forgets a backfill's remaining days. One that is running goes on.
func (s *Set) Discard(ctx context.Context, id int64) error {
	found, err := s.node.DB.DeleteBackfill(ctx, id)
	if err != nil {
		return fmt.Errorf("discard backfill %d: %w", id, err)
	}
	if found == 0 {
		return ErrBackfillNotFound
	}
	return nil
}

// plan works out a request's days, and whether they get a record that can be resumed.
func (e *execution) plan() (err error) {
	switch {
	case e.days != nil:
		e.mustResume = true
	case e.due != nil && e.due.RetryOf != 0:
		e.days, e.resumes = []string{e.req.Date}, func(b db.BelfryBackfill) bool { return b.RunID == e.due.RetryOf }
	case e.due != nil:
		for _, day := range e.due.Days {
			e.days = append(e.days, e.task.DatesOn(day)...)
		}
		e.days = slices.Compact(slices.Sorted(slices.Values(e.days)))
		e.days = e.days[max(len(e.days)-maxDays, 0):]
	default:
		if e.days, err = e.task.daysOf(e.req, e.set.node.DB.Now()); err != nil {
			return err
		}
	}
	if e.resumes == nil && (len(e.days) > 1 || e.req.Through != "" || e.req.Date == "" && e.task.Dates != "") {
		asked := db.BelfryBackfill{
			Task: e.task.Name, FirstDate: e.days[0], LastDate: e.days[len(e.days)-1], Total: int64(len(e.days)),
			Params: paramsText(e.req.Params), Forced: e.req.Force, Who: e.req.Who,
		}
		e.backfill, e.resumes = &asked, func(b db.BelfryBackfill) bool {
			return b.FirstDate == asked.FirstDate && b.LastDate == asked.LastDate && b.Total == asked.Total && b.Params == asked.Params && b.Forced == asked.Forced
		}
	}
	e.req.Date = e.days[0]
	return nil
}

// adopt takes over the stopped backfill that the request continues, if there
// is one. Under the lock nothing else changes its days.
func (e *execution) adopt(ctx context.Context) error {
	if e.resumes == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	stopped, err := e.set.node.DB.ListBackfillsOfTask(ctx, e.task.Name)
	if i := slices.IndexFunc(stopped, e.resumes); i >= 0 {
		e.backfill, e.days = &stopped[i], strings.Fields(stopped[i].Days)
	} else if e.mustResume {
		e.days = nil
	}
	return err
}

// noteDays stores the days that are left, of which runID is running the first, and returns the record's id.
func (e *execution) noteDays(ctx context.Context, tx *db.Tx, left []string, runID int64) (int64, error) {
	b := e.backfill
	if b == nil {
		return 0, nil
	}
	left = slices.Concat(e.unfinished, left)
	if b.ID != 0 {
		return b.ID, saveDays(ctx, tx, db.BelfryBackfill{ID: b.ID, RunID: runID, LockToken: e.lock.Token()}, left)
	}
	return tx.InsertBackfill(ctx, db.InsertBackfillParams{
		Task: b.Task, FirstDate: b.FirstDate, LastDate: b.LastDate, Total: b.Total, Days: strings.Join(left, " "),
		Params: b.Params, Forced: b.Forced, Who: b.Who, RunID: runID, LockToken: e.lock.Token(),
	})
}

func saveDays(ctx context.Context, tx *db.Tx, b db.BelfryBackfill, left []string) error {
	if len(left) == 0 {
		_, err := tx.DeleteBackfill(ctx, b.ID)
		return err
	}
	return tx.SaveBackfill(ctx, db.SaveBackfillParams{ID: b.ID, Days: strings.Join(left, " "), RunID: b.RunID, LockToken: b.LockToken})
}

// crossOff takes the date of a run that has nothing left off its own backfill and,
// if that date is done, off every other one with the same params.
func crossOff(ctx context.Context, tx *db.Tx, run Run, done bool) error {
	backfills, err := tx.ListBackfillsOfTask(ctx, run.Task)
	for _, b := range backfills {
		days := strings.Fields(b.Days)
		if i := slices.Index(days, run.Date); err == nil && i >= 0 && (b.RunID == run.ID || done && b.Params == paramsText(run.Params)) {
			err = saveDays(ctx, tx, b, slices.Delete(days, i, i+1))
		}
	}
	return err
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

package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// ErrNotRunning refuses to cancel a run that has ended.
var ErrNotRunning = errors.New("the run has already ended")

// Cancel stops a run on whichever node has it, and any days after it. It does not wait for the end.
func (s *Set) Cancel(ctx context.Context, runID int64, who string) error {
	who = s.node.Secrets.Summary(cmp.Or(who, "request"), 255)
	found, err := s.node.DB.AskToCancelRun(ctx, db.AskToCancelRunParams{ID: runID, CancelledBy: who})
	// A run of this process is stopped even when the database is down.
	s.cancelHere(runID, who)
	if err != nil {
		return fmt.Errorf("cancel run %d: %w", runID, err)
	}
	if found == 0 {
		_, err := s.history.Get(ctx, runID)
		return cmp.Or(err, ErrNotRunning)
	}
	return nil
}

// cancelHere stops the execution in this process that has the run, if there is one.
func (s *Set) cancelHere(runID int64, who string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.active {
		if e.runID == runID && runID != 0 {
			e.cancel(cancelledBy(who))
		}
	}
}

func cancelledBy(who string) error { return errors.New("cancelled by " + who) }

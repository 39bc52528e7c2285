package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/redact"
)

// watchInterval is how soon other nodes see a run's output, and the run their cancel.
const watchInterval = time.Second

// ErrNotRunning refuses to cancel a run that has ended.
var ErrNotRunning = errors.New("the run has already ended")

// Cancel stops a run on whichever node has it. It does not wait for the end.
func (s *Set) Cancel(ctx context.Context, runID int64, who string) error {
	who = s.node.Secrets.Summary(cmp.Or(who, "request"), 255)
	found, err := s.node.DB.AskToCancelRun(ctx, db.AskToCancelRunParams{ID: runID, CancelledBy: who})
	// A run of this process is stopped even when the database is down.
	s.mu.Lock()
	for _, e := range s.active {
		if e.runID == runID && runID != 0 {
			e.cancel(cancelledBy(who))
		}
	}
	s.mu.Unlock()
	if err != nil {
		return fmt.Errorf("cancel run %d: %w", runID, err)
	}
	if found == 0 {
		_, err := s.history.Get(ctx, runID)
		return cmp.Or(err, ErrNotRunning)
	}
	return nil
}

func cancelledBy(who string) error { return errors.New("cancelled by " + who) }

// watch shares the output and listens for a cancel until stop is called.
func (p *performance) watch(ctx context.Context, runID int64) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		p.set.node.Every(ctx, watchInterval, fmt.Sprintf("watching run %d of %s", runID, p.task.Name), func(ctx context.Context) error {
			row, err := p.set.node.DB.GetRun(ctx, runID)
			if err != nil {
				return err
			}
			if row.CancelledBy != "" {
				p.cancel(cancelledBy(row.CancelledBy))
			}
			// A write that is cut off could still land, over the final output.
			ctx, done := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
			defer done()
			return p.saveOutput(ctx, runID)
		})
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

func (p *performance) saveOutput(ctx context.Context, runID int64) error {
	written := p.output.Written()
	if written == p.saved {
		return nil
	}
	text := p.set.node.Secrets.Scrub(redact.Text(p.output.Bytes()))
	if err := p.set.node.DB.SaveRunOutput(ctx, db.SaveRunOutputParams{RunID: runID, Output: []byte(text)}); err != nil {
		return err
	}
	p.saved = written
	return nil
}

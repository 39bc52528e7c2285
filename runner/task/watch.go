package task

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// watchInterval is how soon other nodes see a run's output, and how soon the run sees their cancel.
const watchInterval = time.Second

// watch stores the output and checks for a cancel, until stop is called.
func (a *activeRun) watch(ctx context.Context, runID int64) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	what := fmt.Sprintf("watching run %d of %s", runID, a.task.Name)
	watching.Go(func() {
		a.set.node.Every(ctx, watchInterval, what, func(ctx context.Context) error {
			row, err := a.set.node.DB.GetRun(ctx, runID)
			if err != nil {
				return err
			}
			if row.CancelledBy != "" {
				a.cancel(cancelledBy(row.CancelledBy))
			}
			// A write that is cut off could still land, over the final output.
			ctx, done := worktime.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
			defer done()
			return a.saveOutput(ctx, runID)
		})
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

func (a *activeRun) saveOutput(ctx context.Context, runID int64) error {
	written := a.output.Written()
	if written == a.savedOutput {
		return nil
	}
	text := a.set.node.Secrets.Scrub(redact.Text(a.output.Bytes()))
	if err := a.set.node.DB.SaveRunOutput(ctx, db.SaveRunOutputParams{RunID: runID, Output: []byte(text)}); err != nil {
		return err
	}
	a.savedOutput = written
	return nil
}

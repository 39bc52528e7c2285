package task

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/redact"
)

// watchInterval is how soon other nodes see a run's output, and the run their cancel.
const watchInterval = time.Second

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

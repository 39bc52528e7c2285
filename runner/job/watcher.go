package job

import (
	"context"
	"fmt"
	"time"
)

// watchInterval bounds the time from another process's commit until this node sees the job.
const watchInterval = 50 * time.Millisecond

// watcher notices what other processes enqueue. While they enqueue nothing, a look is one small query.
type watcher struct {
	queue *Queue
	// jobs is how many there were at the last look.
	jobs int64
	// nextMoveAt keeps inbox rows that cannot be moved from being read at every look.
	nextMoveAt time.Time
}

func (w *watcher) look(ctx context.Context) error {
	seen, err := w.queue.node.DB.WatchJobs(ctx)
	if err != nil {
		return fmt.Errorf("look for new jobs: %w", err)
	}
	if seen.Jobs != w.jobs {
		w.jobs = seen.Jobs
		w.queue.wakeUp()
	}
	if !seen.InboxHasRows || time.Now().Before(w.nextMoveAt) {
		return nil
	}
	leftSome, err := w.queue.moveInbox(ctx)
	if leftSome || err != nil {
		w.nextMoveAt = time.Now().Add(pollInterval)
	}
	return err
}

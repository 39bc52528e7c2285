package job

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// watchInterval bounds the time from another process's commit until this node sees the job.
const watchInterval = 50 * time.Millisecond

// watcher notices what other processes enqueue. While they enqueue nothing, a look is one small query.
type watcher struct {
	queue *Queue
	// jobs is how many there were at the last look.
	jobs int64
	// nextMoveAt keeps inbox rows and handovers that must wait for a lock from being read at every look.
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
	if time.Now().Before(w.nextMoveAt) {
		return nil
	}
	leftSome, err := w.queue.moveAll(ctx, seen)
	if leftSome || err != nil {
		w.nextMoveAt = time.Now().Add(pollInterval)
	}
	return err
}

// moveAll moves into the queue what a look has seen waiting outside it.
func (q *Queue) moveAll(ctx context.Context, seen db.WatchJobsRow) (leftSome bool, err error) {
	if seen.HasHandovers {
		if leftSome, err = q.finishHandovers(ctx); err != nil {
			return false, err
		}
	}
	if !seen.InboxHasRows {
		return leftSome, nil
	}
	leftRows, err := q.moveInbox(ctx)
	return leftSome || leftRows, err
}

package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// tickWorkers is how many workers Work uses on a node that has none otherwise.
const tickWorkers = 10

// Serve moves the inbox and works jobs until ctx ends. Jobs that are
// processing then go on until Runner.Close.
//
// Deprecated: This is wiring for package runner. Use Runner.Serve.
func (q *Queue) Serve(ctx context.Context) {
	groups := []*workers{q.newOwnWorkers()}
	if q.workerCount > 0 {
		groups = append(groups, q.newWorkers(q.workerCount))
	}
	for _, w := range groups {
		w.serving = true
		w.startsLeft = math.MaxInt
		w.goRun(ctx, func(err error) {
			if err != nil && len(w.finished) > 0 {
				q.node.Log.Error("jobs whose outcome was not recorded will run again", "jobs", len(w.finished), "error", err)
			}
		})
	}
	q.node.Every(ctx, watchInterval, "looking for new jobs", (&watcher{queue: q}).look)
}

// Work moves the inbox, starts up to limit due jobs, and waits until they are
// recorded. When ctx ends it returns, and those that have started go on until Runner.Close.
func (q *Queue) Work(ctx context.Context, limit int) (started int, err error) {
	seen, err := q.node.DB.WatchJobs(ctx)
	if err != nil {
		return 0, fmt.Errorf("look for new jobs: %w", err)
	}
	if _, err := q.moveAll(ctx, seen); err != nil {
		return 0, err
	}
	return q.newWorkers(cmp.Or(q.workerCount, tickWorkers)).workUpTo(ctx, limit)
}

func (w *workers) workUpTo(ctx context.Context, limit int) (started int, err error) {
	limit = max(limit, 0)
	w.startsLeft = limit
	ended := make(chan error, 1)
	w.goRun(ctx, func(err error) { ended <- err })
	select {
	case err := <-ended:
		return limit - w.startsLeft, err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// goRun calls run in a goroutine that drain waits for, and passes its error to onEnd.
func (w *workers) goRun(ctx context.Context, onEnd func(error)) {
	q := w.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.claiming.Err() != nil {
		onEnd(errShutdown)
		return
	}
	q.liveWorkers[w.name] = true
	q.workersDone.Go(func() {
		err := w.run(ctx)
		q.mu.Lock()
		delete(q.liveWorkers, w.name)
		q.mu.Unlock()
		onEnd(err)
	})
}

// drain stops claiming and waits for the jobs that are processing. When ctx
// ends it cancels them, and they are pending again without losing an attempt.
func (q *Queue) drain(ctx context.Context) {
	q.mu.Lock()
	q.stopClaiming(errShutdown)
	q.mu.Unlock()
	q.wakeUp()
	stop := context.AfterFunc(ctx, func() { q.stopWorking(errShutdown) })
	defer stop()
	q.workersDone.Wait()
}

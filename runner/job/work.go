package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
)

// tickWorkers is the size of a crew for Work on a node that has no workers otherwise.
const tickWorkers = 10

// Serve moves the inbox and works jobs until ctx ends. Jobs that are
// processing then go on until Runner.Close. It is for Runner.Serve, and not API.
func (q *Queue) Serve(ctx context.Context) {
	for _, c := range []*crew{{size: q.workers}, q.ownCrew()} {
		if c.size == 0 {
			continue
		}
		c.budget, c.resident = math.MaxInt, true
		q.hire(ctx, c, func(err error) {
			if err != nil && len(c.finished) > 0 {
				q.node.Log.Error("jobs whose outcome was not recorded will run again", "jobs", len(c.finished), "error", err)
			}
		})
	}
	q.node.Every(ctx, pollInterval, "moving the inbox", q.moveInbox)
}

// Work moves the inbox, starts up to limit due jobs, and waits until they are
// recorded. When ctx ends it returns, and those that have started go on until Runner.Close.
func (q *Queue) Work(ctx context.Context, limit int) (started int, err error) {
	if err := q.moveInbox(ctx); err != nil {
		return 0, err
	}
	return q.workOff(ctx, &crew{size: cmp.Or(q.workers, tickWorkers)}, limit)
}

func (q *Queue) workOff(ctx context.Context, c *crew, limit int) (started int, err error) {
	c.budget = max(limit, 0)
	ended := make(chan error, 1)
	q.hire(ctx, c, func(err error) { ended <- err })
	select {
	case err := <-ended:
		return max(limit, 0) - c.budget, err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// hire sets a crew to work, and tells report how it ended.
func (q *Queue) hire(ctx context.Context, c *crew, report func(error)) {
	c.init(q)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open.Err() != nil {
		report(errShutdown)
		return
	}
	q.crews[c.name] = true
	q.crewsDone.Go(func() {
		err := c.run(ctx)
		q.mu.Lock()
		delete(q.crews, c.name)
		q.mu.Unlock()
		report(err)
	})
}

func (c *crew) init(q *Queue) {
	c.Queue, c.name, c.endWork, c.anyDone = q, rand.Text(), func() {}, make(chan struct{}, 1)
	c.running, c.finished, c.touched = map[ticket]*attempt{}, map[ticket]*attempt{}, map[int64]bool{}
}

// drain stops claiming and waits for the jobs that are processing. When ctx
// ends it cancels them, and they are pending again without losing an attempt.
func (q *Queue) drain(ctx context.Context) {
	q.mu.Lock()
	q.close(errShutdown)
	q.mu.Unlock()
	q.wakeUp()
	defer context.AfterFunc(ctx, func() { q.abort(errShutdown) })()
	q.crewsDone.Wait()
}

package task

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/failure"
)

// retryChunk is how many rows a retry holds in memory at a time.
const retryChunk = 5000

// Retry makes the matching parked items due and counts them. For those of a
// task it starts a run with the date and params that they last failed under,
// since those may decide what is selected. That run waits for the lock, passes
// guard and date, and reports in its message what became of them.
func (s *Set) Retry(ctx context.Context, f failure.Filter, who string) (due int, tickets []*Ticket, err error) {
	items, err := s.failures.MakeDue(ctx, f)
	if err != nil {
		return len(items), nil, err
	}
	requests := map[string]Request{}
	ids := map[string][]string{}
	for _, item := range items {
		t, ok := s.Get(item.Queue)
		if !ok || t.Items == nil {
			continue
		}
		req := Request{Task: t.Name, Trigger: Manual, Who: who, Date: item.Date, Params: t.stillDeclared(item.Params)}
		req.Date = cmp.Or(req.Date, s.node.DB.Now().In(t.Location).Format(time.DateOnly))
		key := fmt.Sprintf("%s %s %q", req.Task, req.Date, req.Params)
		requests[key] = req
		ids[key] = append(ids[key], item.ItemID)
	}
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		ticket, err := s.start(ctx, requests[key], origin{retryItems: ids[key]})
		if err != nil {
			return len(items), tickets, err
		}
		tickets = append(tickets, ticket)
	}
	return len(items), tickets, nil
}

// workRetries tries each item asked for that the select still returns, and forgets the others.
func (l *itemLoop) workRetries(ctx context.Context) error {
	wanted := map[string]bool{}
	for _, id := range l.retryItems {
		wanted[id] = true
	}
	for whole := false; !whole && len(wanted) > 0; {
		// The select is closed before any item is tried, since on SQLite it keeps writers out.
		var found []Item
		_, err := l.selectRows(ctx, everyRow, func(item Item) bool {
			if wanted[item.ID] {
				delete(wanted, item.ID)
				found = append(found, item)
			}
			return len(wanted) > 0 && len(found) < retryChunk
		})
		if err != nil {
			return err
		}
		whole = len(found) < retryChunk
		for batch := range slices.Chunk(found, max(l.task.Items.Batch, l.task.Items.Concurrency)) {
			l.work(ctx, batch)
		}
		if ctx.Err() != nil {
			return nil
		}
	}
	l.gone = len(wanted)
	l.recordOrWarn(ctx, func(ctx context.Context) error { return l.pass.Forget(ctx, slices.Collect(maps.Keys(wanted))...) })
	return nil
}

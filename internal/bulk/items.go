package bulk

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/runner/failure"
)

const itemsPerRead = 5 * BatchSize

// OnItems is a request for RetryItems, DismissItems or ClearItems.
func OnItems(verb Verb, f failure.Filter) Request {
	req := Request{
		Verb:   verb,
		All:    f.IDs == nil || f.Search != "",
		Filter: audit.RecordFilter{Group: f.Queue, Status: string(f.State), Cause: f.Cause, Search: f.Search},
		items:  f,
	}
	req.items.ExceptDismissed = f.ExceptDismissed || req.spares()
	return req
}

func (a *Actions) countItems(ctx context.Context, req Request, s *snapshot) error {
	var after int64
	for {
		items, err := a.failures.List(ctx, req.items, after, itemsPerRead)
		if err != nil {
			return err
		}
		ids := make([]int64, len(items))
		for i, item := range items {
			ids[i] = item.ID
		}
		if err := s.add(ctx, req.Filter.Status, ids); err != nil {
			return err
		}
		if len(ids) < itemsPerRead {
			return nil
		}
		after = ids[len(ids)-1]
	}
}

func (a *Actions) itemCauseText(ctx context.Context, req Request) (string, error) {
	newest, err := a.failures.List(ctx, req.items, 0, 1)
	if err != nil || len(newest) == 0 {
		return "", err
	}
	return newest[0].LastError, nil
}

func (a *Actions) changeItems(ctx context.Context, action Action, state string, ids []int64) (err error) {
	req := action.Request
	f := failure.Filter{
		IDs: ids, Queue: req.Filter.Group, State: failure.State(state), Cause: req.Filter.Cause, Search: req.Filter.Search,
		ExceptDismissed: req.spares(),
	}
	switch req.Verb {
	case RetryItems:
		_, err = a.tasks.PrepareRetry(ctx, f, action.Who, retryKey(action))
	case DismissItems:
		_, err = a.failures.Dismiss(ctx, f)
	default:
		_, err = a.failures.Clear(ctx, f)
	}
	return err
}

// retryKey ties the batches of an action together, so that they share their runs.
func retryKey(action Action) string { return fmt.Sprint("bulk-", action.ID) }

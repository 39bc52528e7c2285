package bulk

import (
	"context"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

const itemsPerRead = 5 * BatchSize

// OnItems is a request for RetryItems, DismissItems or ClearItems.
func OnItems(verb Verb, f failure.Filter) Request {
	return Request{
		Verb:   verb,
		All:    f.IDs == nil || f.Search != "",
		Filter: audit.RecordFilter{Group: f.Queue, Status: string(f.State), Cause: f.Cause, Search: f.Search},
		items:  f,
	}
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

func (a *Actions) changeItems(ctx context.Context, req Request, state string, ids []int64) (err error) {
	f := failure.Filter{
		IDs: ids, Queue: req.Filter.Group, State: failure.State(state), Cause: req.Filter.Cause, Search: req.Filter.Search,
	}
	switch req.Verb {
	case RetryItems:
		_, err = a.failures.MakeDue(ctx, f)
	case DismissItems:
		_, err = a.failures.Dismiss(ctx, f)
	default:
		_, err = a.failures.Clear(ctx, f)
	}
	return err
}

// startRetries starts the runs for the items that an action has made due.
func (a *Actions) startRetries(ctx context.Context, action Action) ([]*task.Ticket, error) {
	ids := []int64{}
	for after := int64(0); ; after = ids[len(ids)-1] {
		records, err := a.audit.Records(ctx, action.entryID, after, itemsPerRead)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			ids = append(ids, record.ID)
		}
		if len(records) < itemsPerRead {
			break
		}
	}
	_, tickets, err := a.tasks.Retry(ctx, failure.Filter{IDs: ids}, action.Who)
	return tickets, err
}

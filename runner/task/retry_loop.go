package task

import (
	"context"
	"maps"
	"slices"
)

// retryChunk is how many rows a retry holds in memory at a time.
const retryChunk = 5000

// workRetries tries each item of the retry that the select still returns, and forgets the others.
func (l *itemLoop) workRetries(ctx context.Context) error {
	ids, err := l.set.node.DB.ListItemsOfRetry(ctx, l.retry.id)
	if err != nil {
		return err
	}
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[string(id)] = true
	}
	for whole := false; !whole && len(wanted) > 0; {
		// The select is closed before any item is tried, since on SQLite it keeps writers out.
		found, err := l.selectWanted(ctx, wanted)
		if err != nil {
			return err
		}
		whole = len(found) < retryChunk
		for batch := range slices.Chunk(found, max(l.task.Items.Batch, l.task.Items.Concurrency)) {
			l.work(ctx, batch)
			if l.isStopped(ctx) {
				return nil
			}
		}
	}
	l.gone = len(wanted)
	l.recordOrWarn(ctx, func(ctx context.Context) error { return l.pass.Forget(ctx, slices.Collect(maps.Keys(wanted))...) })
	return nil
}

// selectWanted returns the next rows whose ids are wanted, and takes those ids out of wanted.
func (l *itemLoop) selectWanted(ctx context.Context, wanted map[string]bool) (found []Item, err error) {
	taken := map[string]bool{}
	_, err = l.selectRows(ctx, everyRow, func(item Item) bool {
		if taken[item.ID] {
			l.noteRepeatedID(item.ID)
		}
		if wanted[item.ID] {
			delete(wanted, item.ID)
			taken[item.ID] = true
			found = append(found, item)
		}
		return len(wanted) > 0 && len(found) < retryChunk
	})
	return found, err
}

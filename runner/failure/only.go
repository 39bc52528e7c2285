package failure

import (
	"cmp"
	"context"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
)

func (f Filter) allowsQueue(queue string) bool {
	return (f.Queue == "" || f.Queue == queue) && naming.Scope(f.Only).Has(queue)
}

// pageOfQueues merges a page of each queue that f.Only allows, and reads no row of another.
func (b *Book) pageOfQueues(ctx context.Context, f Filter, before int64, size int) (rows []db.BelfryFailure, err error) {
	sums, err := b.node.DB.SumCauses(ctx)
	if err != nil {
		return nil, err
	}
	for _, sum := range sums {
		if !f.allows(sum.Queue, State(sum.State), "") {
			continue
		}
		some, err := b.node.DB.ListFailuresByQueueAndState(ctx, db.ListFailuresByQueueAndStateParams{
			Queue: sum.Queue, State: sum.State, ID: before, Limit: int32(size),
		})
		if err != nil {
			return nil, err
		}
		rows = newestOf(append(rows, some...), size)
	}
	return rows, nil
}

func newestOf(rows []db.BelfryFailure, size int) []db.BelfryFailure {
	slices.SortFunc(rows, func(a, b db.BelfryFailure) int { return cmp.Compare(b.ID, a.ID) })
	// An item that changed its state between two reads is in both.
	rows = slices.CompactFunc(rows, func(a, b db.BelfryFailure) bool { return a.ID == b.ID })
	return rows[:min(len(rows), size)]
}

package failure

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// pageSize bounds a read, and so the transaction of a bulk action.
const pageSize = 500

// Filter picks the items that match all of its set fields. The zero Filter picks every item.
type Filter struct {
	// IDs are ids of records. Empty but not nil, it picks none.
	IDs   []int64
	Queue string
	State State
	Cause string
	// Search is looked for in the item's id and its error, in any letter case.
	Search string
	// SearchCodes makes Search look in an error's code in place of its text.
	SearchCodes bool
	// Only is a pattern of queues, such as shop_a.*.
	Only string
	// ExceptDismissed leaves dismissed items out.
	ExceptDismissed bool
	// Progress, if set, is told after each batch of an action how many items it matched. Its error ends the action.
	Progress func(met int) error
}

func (f Filter) allows(queue string, state State, cause string) bool {
	if f.ExceptDismissed && state == Dismissed {
		return false
	}
	return f.allowsQueue(queue) && (f.State == "" || f.State == state) && (f.Cause == "" || f.Cause == cause)
}

func (f Filter) matches(row db.BelfryFailure) bool {
	if !f.allows(row.Queue, State(row.State), row.Cause) {
		return false
	}
	errorText := row.LastError
	if f.SearchCodes {
		errorText = row.Code
	}
	return f.Search == "" || strings.Contains(strings.ToLower(string(row.ItemID)+"\n"+errorText), strings.ToLower(f.Search))
}

// List returns up to limit items, newest first, starting below the id after. A limit of 0 is 100.
func (b *Book) List(ctx context.Context, f Filter, after int64, limit int) ([]Item, error) {
	limit = db.ListLimit(limit)
	size := limit
	if f.Search != "" {
		size = pageSize
	}
	items := []Item{}
	for rows, err := range b.pages(ctx, f, after, size) {
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			items = append(items, itemOf(row))
		}
		if len(items) >= limit {
			return items[:limit], nil
		}
	}
	return items, nil
}

// Count is exact.
func (b *Book) Count(ctx context.Context, f Filter) (int, error) {
	total := 0
	if f.IDs != nil || f.Search != "" {
		for rows, err := range b.pages(ctx, f, 0, pageSize) {
			if err != nil {
				return 0, err
			}
			total += len(rows)
		}
		return total, nil
	}
	groups, err := b.Summary(ctx, f, 0)
	for _, g := range groups {
		if f.allows(g.Queue, g.State, g.Cause) {
			total += g.Count
		}
	}
	return total, err
}

// pages yields the matching rows, newest first. No query is open while a page is in use.
func (b *Book) pages(ctx context.Context, f Filter, after int64, size int) iter.Seq2[[]db.BelfryFailure, error] {
	f.IDs = slices.Clone(f.IDs)
	slices.Sort(f.IDs)
	f.IDs = slices.Compact(f.IDs)
	return func(yield func([]db.BelfryFailure, error) bool) {
		for before := cmp.Or(after, math.MaxInt64); before > 0; {
			rows, next, err := b.page(ctx, f, before, size)
			if err != nil {
				yield(nil, fmt.Errorf("list parked items: %w", err))
				return
			}
			before = next
			if !yield(slices.DeleteFunc(rows, func(row db.BelfryFailure) bool { return !f.matches(row) }), nil) {
				return
			}
		}
	}
}

// page reads by the index that fits f best. next is 0 after the last page.
func (b *Book) page(ctx context.Context, f Filter, before int64, size int) (rows []db.BelfryFailure, next int64, err error) {
	q := b.node.DB
	state := string(f.State)
	limit := int32(size)
	switch {
	case f.IDs != nil:
		end, _ := slices.BinarySearch(f.IDs, before)
		start := max(end-size, 0)
		if start > 0 {
			next = f.IDs[start]
		}
		rows, err = q.GetFailures(ctx, f.IDs[start:end])
		return rows, next, err
	case f.Cause != "":
		rows, err = b.pageOfCause(ctx, f, before, size)
	case f.Only != "":
		rows, err = b.pageOfQueues(ctx, f, before, size)
	case f.Queue != "" && state != "":
		rows, err = q.ListFailuresByQueueAndState(ctx, db.ListFailuresByQueueAndStateParams{
			Queue: f.Queue, State: state, ID: before, Limit: limit,
		})
	case f.Queue != "":
		rows, err = q.ListFailuresByQueue(ctx, db.ListFailuresByQueueParams{Queue: f.Queue, ID: before, Limit: limit})
	case state != "":
		rows, err = q.ListFailuresByState(ctx, db.ListFailuresByStateParams{State: state, ID: before, Limit: limit})
	default:
		rows, err = q.ListFailures(ctx, db.ListFailuresParams{ID: before, Limit: limit})
	}
	if len(rows) == size {
		next = rows[size-1].ID
	}
	return rows, next, err
}

// pageOfCause merges a page of each group that f allows.
func (b *Book) pageOfCause(ctx context.Context, f Filter, before int64, size int) (rows []db.BelfryFailure, err error) {
	groups, err := b.largestGroups(ctx, f, 0)
	for _, g := range groups {
		if !f.allows(g.Queue, g.State, g.Cause) {
			continue
		}
		some, err := b.node.DB.ListFailuresByGroup(ctx, db.ListFailuresByGroupParams{
			Queue: g.Queue, State: string(g.State), Cause: g.Cause, ID: before, Limit: int32(size),
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, some...)
	}
	return newestOf(rows, size), err
}

// Search looks for f.Search in up to depth records that match f's other fields,
// starting below the id after. Pass further as the next after; it is 0 at the
// end. With no after, items whose id is exactly f.Search come first, however old.
func (b *Book) Search(ctx context.Context, f Filter, after int64, depth int) (ids []int64, further int64, err error) {
	var exact []int64
	if after == 0 {
		if exact, err = b.withItemID(ctx, f); err != nil {
			return nil, 0, err
		}
	}
	ids = append([]int64{}, exact...)
	others := f
	others.Search = ""
	for rows, err := range b.pages(ctx, others, after, pageSize) {
		if err != nil {
			return nil, 0, err
		}
		for _, row := range rows {
			if depth <= 0 {
				return ids, after, nil
			}
			depth--
			after = row.ID
			if f.matches(row) && !slices.Contains(exact, row.ID) {
				ids = append(ids, row.ID)
			}
		}
	}
	return ids, 0, nil
}

// withItemID looks f.Search up as an item's id in each queue.
func (b *Book) withItemID(ctx context.Context, f Filter) (ids []int64, err error) {
	groups, err := b.Summary(ctx, Filter{}, 0)
	asked := map[string]bool{}
	for _, g := range groups {
		if asked[g.Queue] {
			continue
		}
		asked[g.Queue] = true
		row, err := b.node.DB.GetFailureOfItem(ctx, db.GetFailureOfItemParams{Queue: g.Queue, ItemID: []byte(f.Search)})
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return nil, fmt.Errorf("look up a parked item: %w", err)
		}
		if err == nil && f.matches(row) {
			ids = append(ids, row.ID)
		}
	}
	return ids, err
}

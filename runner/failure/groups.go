package failure

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// Group counts the items of a queue that share a state and a cause.
type Group struct {
	Queue string
	State State
	Cause string
	// Example is the error of the newest of them.
	Example string
	Count   int
	// OtherCauses is set in a group of [Book.Summary] that stands for so many causes. It has no Cause and no Example.
	OtherCauses int
}

// Groups returns every group, largest first, without reading the items.
func (b *Book) Groups(ctx context.Context) ([]Group, error) {
	rows, err := b.node.DB.ListCauses(ctx)
	if err != nil {
		return nil, fmt.Errorf("count parked items: %w", err)
	}
	return groupsOf(rows), nil
}

// Summary is Groups for any number of causes. It returns the groups of f.Cause or, if
// that is not set, the limit largest groups of f.Queue and f.State. One group for each
// queue and state follows with all their other items, so the counts still add up.
func (b *Book) Summary(ctx context.Context, f Filter, limit int) ([]Group, error) {
	groups, err := b.largestGroups(ctx, f, limit)
	if err != nil {
		return nil, fmt.Errorf("count parked items: %w", err)
	}
	sums, err := b.node.DB.SumCauses(ctx)
	if err != nil {
		return nil, fmt.Errorf("count parked items: %w", err)
	}
	var rests []Group
	for _, sum := range sums {
		rest := Group{Queue: sum.Queue, State: State(sum.State), Count: int(sum.Total), OtherCauses: int(sum.Causes)}
		for _, g := range groups {
			if g.Queue == rest.Queue && g.State == rest.State {
				rest.Count -= g.Count
				rest.OtherCauses--
			}
		}
		if rest.Count > 0 && rest.OtherCauses > 0 {
			rests = append(rests, rest)
		}
	}
	return append(groups, rests...), nil
}

func (b *Book) largestGroups(ctx context.Context, f Filter, limit int) ([]Group, error) {
	if f.Cause != "" {
		rows, err := b.node.DB.ListGroupsOfCause(ctx, f.Cause)
		return groupsOf(rows), err
	}
	if limit <= 0 {
		return nil, nil
	}
	rows, err := b.node.DB.ListLargestCauses(ctx, db.ListLargestCausesParams{
		Queue: f.Queue, State: string(f.State), Limit: int32(limit),
	})
	return groupsOf(rows), err
}

func groupsOf(rows []db.BelfryCause) []Group {
	groups := make([]Group, len(rows))
	for i, row := range rows {
		groups[i] = Group{
			Queue: row.Queue, State: State(row.State), Cause: row.Cause, Example: row.Example, Count: int(row.Total),
		}
	}
	return groups
}

package task

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/source"
)

// everyRow is a limit that both engines accept and no queue reaches.
const everyRow = math.MaxInt32

// candidate is a selected row that may be tried.
type candidate struct {
	Item
	position int
	dueAt    time.Time
}

// selection is what one select returned, cut down to what a batch can use.
type selection struct {
	size int
	// fresh has the first rows that are not parked, and due those whose wait ended first.
	fresh, due []candidate
	// rows counts all that came, and triedRows those that this run has tried and not parked.
	rows, triedRows int
	// eligible counts the rows that could be tried now, and waiting those that will be later.
	eligible, waiting int
	// unworkedID is an id that has succeeded in this run, and has a row left that may not have been worked.
	unworkedID string
	// seen has the ids of the rows that are due or were tried.
	seen map[string]bool
	// whole is true when the select returned less than its limit.
	whole bool
}

// nextBatch selects far enough to fill a batch with fresh rows, if there are that many.
func (l *itemLoop) nextBatch(ctx context.Context) (selection, error) {
	size := l.task.Items.Batch
	// One row more than needed tells whether this batch is the last.
	for limit := l.pass.Parked() + l.triedRows + size + 1; ; limit *= 2 {
		s := selection{size: size, seen: map[string]bool{}}
		rows, err := l.selectRows(ctx, limit, func(item Item) bool {
			l.consider(&s, item)
			return true
		})
		if err != nil {
			return s, err
		}
		s.whole = rows < limit
		if s.whole || len(s.fresh) == size || limit > everyRow/2 {
			return s, nil
		}
	}
}

// selectRows streams up to limit rows, for as long as visit returns true, and counts them.
func (l *itemLoop) selectRows(ctx context.Context, limit int, visit func(Item) bool) (rows int, _ error) {
	for item, err := range l.task.Items.Select(ctx, Selection{Limit: limit, Date: l.in.Date, Params: l.in.Params}) {
		rows++
		if rows > limit {
			break
		}
		if err != nil && !errors.Is(err, source.ErrBadID) {
			return rows, err
		}
		// A row that cannot be parked must take no place in a batch.
		if err := cmp.Or(err, failure.CheckItemID(item.ID)); err != nil {
			l.warnOfBadID(err)
		} else if !visit(item) {
			break
		}
	}
	return rows, nil
}

func (l *itemLoop) warnOfBadID(err error) {
	if !l.unusable[err.Error()] {
		l.unusable[err.Error()] = true
		l.run.FailedItems++
		l.warn(err)
	}
}

// consider adds a selected row to s.
func (l *itemLoop) consider(s *selection, item Item) {
	s.rows++
	standing := l.pass.Look(item.ID)
	c := candidate{Item: item, position: s.rows, dueAt: standing.DueAt}
	_, tried := l.tried[item.ID]
	repeated := s.seen[item.ID]
	if repeated {
		l.noteRepeatedID(item.ID)
	}
	if tried || standing.Due {
		s.seen[item.ID] = true
	}
	switch {
	case tried && standing.ID == 0:
		s.triedRows++
		if l.mayBeAnotherRow(item) {
			s.unworkedID = item.ID
		}
	case tried || !standing.Due:
		if standing.State == failure.Waiting || standing.State == failure.Exhausted {
			s.waiting++
		}
	case repeated:
	case standing.ID == 0:
		s.eligible++
		if len(s.fresh) < s.size {
			s.fresh = append(s.fresh, c)
		}
	default:
		// The longest overdue go first, or those at the head would take every turn.
		s.eligible++
		at := len(s.due)
		for at > 0 && s.due[at-1].dueAt.After(c.dueAt) {
			at--
		}
		s.due = slices.Insert(s.due, at, c)
		s.due = s.due[:min(len(s.due), s.size)]
	}
}

// batch gives due retries at most half while fresh rows wait, and keeps the select's order.
func (s selection) batch() []Item {
	fresh := min(len(s.fresh), s.size-min(len(s.due), s.size/2))
	due := min(len(s.due), s.size-fresh)
	chosen := slices.Concat(s.fresh[:fresh], s.due[:due])
	slices.SortFunc(chosen, func(a, b candidate) int { return cmp.Compare(a.position, b.position) })
	items := make([]Item, len(chosen))
	for i, c := range chosen {
		items[i] = c.Item
	}
	return items
}

// isLast reports that nothing is left to try after this batch.
func (s selection) isLast() bool { return s.whole && s.eligible <= s.size }

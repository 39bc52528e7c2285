package listing

import "slices"

// leastRead is the fewest rows that merge reads of a name at a time.
const leastRead = 8

// byName is a list that can be read for one name at a time, by an index.
type byName[T any] struct {
	// read returns up to limit rows from behind the row with the id after.
	read    func(name string, after int64, limit int) ([]T, error)
	id      func(T) int64
	compare func(a, b T) int
}

// nameRows is the rows of one name that have been read and not taken.
type nameRows[T any] struct {
	name  string
	rows  []T
	after int64
	// limit is the size of the next read, and 0 after the last.
	limit int
}

// merge returns up to limit rows of some names. It reads a few rows of each, and then
// more of those that it takes from, so its cost follows the page and not the other names' rows.
func (list byName[T]) merge(names []string, after int64, limit int) ([]T, error) {
	open := make([]*nameRows[T], len(names))
	for i, name := range names {
		open[i] = &nameRows[T]{name: name, after: after, limit: min(limit, max(limit/len(names)+1, leastRead))}
	}
	var merged []T
	for len(merged) < limit {
		for _, n := range open {
			if err := list.refill(n, limit-len(merged)); err != nil {
				return nil, err
			}
		}
		open = slices.DeleteFunc(open, func(n *nameRows[T]) bool { return len(n.rows) == 0 })
		if len(open) == 0 {
			break
		}
		first := slices.MinFunc(open, func(a, b *nameRows[T]) int { return list.compare(a.rows[0], b.rows[0]) })
		merged = append(merged, first.rows[0])
		first.after = list.id(first.rows[0])
		first.rows = first.rows[1:]
	}
	return merged, nil
}

func (list byName[T]) refill(n *nameRows[T], wanted int) (err error) {
	if len(n.rows) > 0 || n.limit == 0 {
		return nil
	}
	limit := min(n.limit, wanted)
	n.rows, err = list.read(n.name, n.after, limit)
	n.limit *= 2
	if len(n.rows) < limit {
		n.limit = 0
	}
	return err
}

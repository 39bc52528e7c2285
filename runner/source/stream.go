package source

import "github.com/belfry-cron/belfry/db"

// rowStream passes rows to a caller's loop, but only while the query may hold its
// connection for as long as that loop likes. Until then it keeps them.
type rowStream struct {
	pool  *db.AppPool
	yield func(Row, error) bool
	kept  []keptRow
	// release is set while the query may hold its connection.
	release func()
}

type keptRow struct {
	row Row
	err error
}

// add reports whether more rows are wanted.
func (s *rowStream) add(row Row, err error) bool {
	if s.release != nil {
		return s.yield(row, err)
	}
	s.kept = append(s.kept, keptRow{row, err})
	release, ok := s.pool.TryHold()
	if !ok {
		return true
	}
	s.release = release
	return s.flush()
}

// flush reports whether more rows are wanted.
func (s *rowStream) flush() bool {
	kept := s.kept
	s.kept = nil
	for _, k := range kept {
		if !s.yield(k.row, k.err) {
			return false
		}
	}
	return true
}

func (s *rowStream) letGo() {
	if s.release != nil {
		s.release()
		s.release = nil
	}
}

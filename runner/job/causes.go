package job

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// Cause counts the failed jobs of a type whose errors are alike.
type Cause struct {
	Type, Cause string
	// Example is the error of the newest of them.
	Example string
	Count   int
}

// Causes groups the failed jobs, largest group first, without reading them.
func (q *Queue) Causes(ctx context.Context) ([]Cause, error) {
	rows, err := q.node.DB.ListJobCauses(ctx)
	if err != nil {
		return nil, fmt.Errorf("count failed jobs: %w", err)
	}
	causes := make([]Cause, len(rows))
	for i, r := range rows {
		causes[i] = Cause{Type: r.Name, Cause: r.Cause, Example: r.Example, Count: int(r.Total)}
	}
	return causes, nil
}

// countCause notes that jobs have joined a cause, or left it.
func (s *shelf) countCause(cause string, delta int64) {
	if s.causes == nil {
		s.causes = map[string]int64{}
	}
	s.causes[cause] += delta
}

// saveCauses comes after the jobs' rows are written, and takes each example from them.
func (s *shelf) saveCauses(ctx context.Context) error {
	for cause, delta := range s.causes {
		example, err := s.GetLastErrorOfCause(ctx, db.GetLastErrorOfCauseParams{TypeID: s.row.ID, Cause: cause})
		found := int64(1)
		if errors.Is(err, sql.ErrNoRows) {
			err = s.DeleteJobCause(ctx, db.DeleteJobCauseParams{TypeID: s.row.ID, Cause: cause})
		} else if err == nil {
			found, err = s.AddToJobCause(ctx, db.AddToJobCauseParams{TypeID: s.row.ID, Cause: cause, Delta: delta, Example: example})
		}
		if err == nil && found == 0 {
			err = s.InsertJobCause(ctx, db.InsertJobCauseParams{TypeID: s.row.ID, Cause: cause, Total: delta, Example: example})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

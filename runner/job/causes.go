package job

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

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
	return q.LargestCauses(ctx, Filter{}, math.MaxInt)
}

// LargestCauses is the first of [Queue.Causes] that fit a filter's type, status and cause.
func (q *Queue) LargestCauses(ctx context.Context, f Filter, limit int) ([]Cause, error) {
	if f.Status != "" && f.Status != Failed {
		return nil, nil
	}
	rows, err := q.node.DB.ListJobCauses(ctx, db.ListJobCausesParams{
		Name: strings.ToLower(f.Type), Cause: f.Cause, Limit: int32(db.ListLimit(limit)),
	})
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
func (t *typeTx) countCause(cause string, delta int64) {
	if t.causes == nil {
		t.causes = map[string]int64{}
	}
	t.causes[cause] += delta
}

// saveCause takes its example from the jobs' rows, so they must be written first.
func (t *typeTx) saveCause(ctx context.Context, cause string, delta int64) error {
	example, err := t.GetLastErrorOfCause(ctx, db.GetLastErrorOfCauseParams{TypeID: t.row.ID, Cause: cause})
	if errors.Is(err, sql.ErrNoRows) {
		return t.DeleteJobCause(ctx, db.DeleteJobCauseParams{TypeID: t.row.ID, Cause: cause})
	}
	if err != nil {
		return err
	}
	found, err := t.AddToJobCause(ctx, db.AddToJobCauseParams{TypeID: t.row.ID, Cause: cause, Delta: delta, Example: example})
	if err != nil || found > 0 {
		return err
	}
	return t.InsertJobCause(ctx, db.InsertJobCauseParams{TypeID: t.row.ID, Cause: cause, Total: delta, Example: example})
}

package job

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/trouble"
)

// publish stores the types' defaults, so that a process without them can enqueue too.
func (q *Queue) publish(ctx context.Context, types map[string]*Type) error {
	rows, err := q.ensureTypes(ctx, slices.Sorted(maps.Keys(types)))
	if err != nil {
		return err
	}
	for name, t := range types {
		row := rows[name]
		if err := q.publishAlertWait(ctx, row, t.AlertWait); err != nil {
			return fmt.Errorf("register job type %s: %w", name, err)
		}
		if err := q.publishService(ctx, row, t.Service); err != nil {
			return fmt.Errorf("register job type %s: %w", name, err)
		}
		stored := db.DefineJobTypeParams{
			ID: row.ID, Priority: row.Priority, MaxAttempts: row.MaxAttempts,
			IsUnique: row.IsUnique, Concurrency: row.Concurrency,
		}
		wanted := db.DefineJobTypeParams{
			ID:          row.ID,
			Priority:    int64(*t.Priority),
			MaxAttempts: int64(t.MaxAttempts),
			IsUnique:    t.Unique,
			Concurrency: int64(t.Concurrency),
		}
		if row.Defined && stored == wanted {
			continue
		}
		found, err := q.node.DB.DefineJobType(ctx, wanted)
		if err != nil {
			return fmt.Errorf("register job type %s: %w", name, err)
		}
		if found == 0 {
			// A clean-up has just deleted the row as unused.
			return q.publish(ctx, types)
		}
	}
	return nil
}

func (q *Queue) publishService(ctx context.Context, row db.BelfryJobType, service string) error {
	if row.Service == service {
		return nil
	}
	if err := admission.CheckDefined(ctx, q.node.DB.Queries, service); err != nil {
		return err
	}
	return q.node.DB.SetJobTypeService(ctx, db.SetJobTypeServiceParams{ID: row.ID, Service: service})
}

// ensureTypes returns every type's row by name, after making those of names that are missing.
func (q *Queue) ensureTypes(ctx context.Context, names []string) (map[string]db.BelfryJobType, error) {
	for {
		list, err := q.node.DB.ListJobTypes(ctx)
		if err != nil {
			return nil, fmt.Errorf("list job types: %w", err)
		}
		rows := byName(list)
		names = slices.DeleteFunc(names, func(name string) bool { return rows[name].ID != 0 })
		if len(names) == 0 {
			return rows, nil
		}
		for _, name := range names {
			row := db.InsertJobTypeParams{Name: name, Priority: defaultPriority, MaxAttempts: defaultMaxAttempts}
			if err := q.node.DB.InsertJobType(ctx, row); err != nil && !db.IsDuplicate(err) {
				return nil, fmt.Errorf("register job type %s: %w", name, err)
			}
		}
	}
}

// definedRows returns by name the row of every type that some node has defined.
func (q *Queue) definedRows(ctx context.Context) (map[string]db.BelfryJobType, error) {
	list, err := q.node.DB.ListDefinedJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	return byName(list), nil
}

func byName(list []db.BelfryJobType) map[string]db.BelfryJobType {
	rows := make(map[string]db.BelfryJobType, len(list))
	for _, row := range list {
		rows[row.Name] = row
	}
	return rows
}

// isUnused is true of a type that only the inbox has ever named, once its jobs are removed.
func isUnused(t db.BelfryJobType) bool { return !t.Defined && !t.Paused && statsOf(t).In("") == 0 }

func (t *typeTx) deleteIfUnused(ctx context.Context) error {
	if !isUnused(t.row) {
		return nil
	}
	if err := t.DeleteJobDigest(ctx, t.row.ID); err != nil {
		return err
	}
	if _, err := trouble.ForgetBacklog(ctx, t.Tx, t.row.Name); err != nil {
		return err
	}
	return t.DeleteJobType(ctx, t.row.ID)
}

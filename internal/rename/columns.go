package rename

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// A step does a part of a rename, in its transaction.
type step func(ctx context.Context, tx *db.Tx, p Pair) error

// A rule does the part of a rename that concerns one column.
type rule func(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error

// column is a place that holds a name, and what a rename does there.
type column struct {
	db.NameColumn
	// carry is nil where the old name stays.
	carry rule
}

func at(table, name string) db.NameColumn { return db.NameColumn{Table: table, Column: name} }

func ofKind(kind, table, name string) db.NameColumn {
	return db.NameColumn{Table: table, Column: name, Kind: kind}
}

// taskColumns has every column with a task's name, in the order in which a rename takes them.
var taskColumns = []column{
	{at("belfry_tasks", "renamed_to"), move},
	{at("belfry_tasks", "name"), only(mergeTask)},
	{at("belfry_runs", "task"), only(moveLatestRuns)},
	{at("belfry_run_hours", "task"), merge(addUpHours, "hour", "status")},
	{at("belfry_dates", "task"), merge(keepDatesDone, "business_date")},
	{at("belfry_backfills", "task"), move},
	{at("belfry_guards", "task"), merge(keepLongerGuard)},
	{at("belfry_queues", "name"), merge(nil)},
	{at("belfry_failures", "queue"), merge(dropRetriesOfTwins, "item_id")},
	{at("belfry_causes", "queue"), mergeCauses},
	{at("belfry_retries", "queue"), merge(releaseRetries, "id")},
	{ofKind("task", "belfry_schedules", "name"), mergeSchedule},
	{ofKind("expect", "belfry_schedules", "name"), mergeSchedule},
	{ofKind("item", "belfry_queue_troubles", "name"), merge(nil)},
	{ofKind("item", "belfry_service_failures", "owner"), move},
	{ofKind("run", "belfry_service_failures", "owner"), move},
	{ofKind("task", "belfry_pause_ends", "name"), merge(nil)},
	{at("belfry_chain_links", "task"), merge(nil)},
	{at("belfry_chain_links", "after_task"), merge(nil, "task")},
	{at("belfry_chain_dates", "task"), merge(nil, "business_date")},
	{at("belfry_chain_dates", "finished"), moveInLists},
	{at("belfry_requests", "task"), move},
	// The new name's settings are stored by the node that has it.
	{at("belfry_task_settings", "task"), drop},
	// A lock ends with its holder.
	{at("belfry_locks", "task"), nil},
	// These tell what happened at the time.
	{at("belfry_reported_items", "queue"), nil},
	{at("belfry_notifications", "subject"), nil},
	{at("belfry_alert_windows", "subject"), nil},
	{at("belfry_audit", "target"), nil},
	{at("belfry_audit_names", "queue"), nil},
	{at("belfry_audit_names", "name"), nil},
}

// jobColumns has every column with a job type's name. Package job renames the type's own row, which its jobs know by id.
var jobColumns = []column{
	{at("belfry_job_types", "name"), nil},
	{at("belfry_job_types", "renamed_to"), move},
	{ofKind("job", "belfry_schedules", "name"), mergeSchedule},
	{ofKind("job", "belfry_queue_troubles", "name"), replace},
	{ofKind("job", "belfry_service_failures", "owner"), move},
	{ofKind("job", "belfry_pause_ends", "name"), merge(nil)},
	// A row with the old name becomes a job of the new one.
	{at("belfry_inbox", "type"), nil},
}

// JobType carries over all that knows a job type by its name. The caller has locked the type.
func JobType(ctx context.Context, tx *db.Tx, p Pair) error { return carryAll(ctx, tx, jobColumns, p) }

func carryAll(ctx context.Context, tx *db.Tx, columns []column, p Pair) error {
	for _, c := range columns {
		if c.carry == nil {
			continue
		}
		if err := c.carry(ctx, tx, c.NameColumn, p); err != nil {
			return fmt.Errorf("%s: %w", c.Table, err)
		}
	}
	return nil
}

// move is for rows that cannot clash with those of the new name.
func move(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
	return tx.RenameRows(ctx, c, p.Old, p.New)
}

func moveInLists(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
	return tx.RenameInLists(ctx, c, p.Old, p.New)
}

func drop(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
	return tx.DeleteRowsOf(ctx, c, p.Old)
}

// replace puts the old name's rows in place of the new name's.
func replace(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
	if err := tx.DeleteRowsOf(ctx, c, p.New); err != nil {
		return err
	}
	return move(ctx, tx, c, p)
}

// merge is for rows that are unique by the name and key. Where both names have one, the new name's stays.
// first, if set, saves what is needed of the other.
func merge(first step, key ...string) rule {
	return func(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
		if first != nil {
			if err := first(ctx, tx, p); err != nil {
				return err
			}
		}
		if err := tx.DeleteTwinRows(ctx, c, key, p.Old, p.New); err != nil {
			return err
		}
		return move(ctx, tx, c, p)
	}
}

// only is for a step that does all that its column needs.
func only(s step) rule {
	return func(ctx context.Context, tx *db.Tx, _ db.NameColumn, p Pair) error { return s(ctx, tx, p) }
}

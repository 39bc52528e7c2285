package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/rename"
)

// Jobs know their type by its id, so a rename swaps the names of two rows in one transaction. The row
// with the old name's jobs, also those that are processing, takes the new name. The other row stays as
// the former name, which sends requests on. Any jobs that it has, or gets from an older release, follow in batches.

const forwardBatch = 200

func (q *Queue) applyRenames(ctx context.Context, types map[string]*Type) error {
	names := rename.Names{}
	for name, t := range types {
		names[name] = t.RenamedFrom
	}
	formerNames, err := q.node.DB.ListRenamedJobTypes(ctx)
	if err != nil {
		return fmt.Errorf("list renamed job types: %w", err)
	}
	renamedTo := map[string]string{}
	for _, row := range formerNames {
		renamedTo[row.Name] = row.RenamedTo
	}
	changes, err := names.Changes(renamedTo)
	if err != nil {
		return fmt.Errorf("job type %w", err)
	}
	for _, p := range changes.Outdated {
		q.node.Log.Warn("job type " + p.OutdatedWords())
	}
	for _, name := range changes.Reused {
		if err := q.forwardJobs(ctx); err != nil {
			return err
		}
		if err := q.node.DB.ReuseJobTypeName(ctx, byName(formerNames)[name].ID); err != nil {
			return fmt.Errorf("register job type %s: %w", name, err)
		}
	}
	for _, p := range changes.Renames {
		q.node.Log.Info("renaming a job type", "type", p.New, "renamed_from", p.Old)
		if err := q.swapNames(ctx, p); err != nil {
			return fmt.Errorf("rename job type %s to %s: %w", p.Old, p.New, err)
		}
		if err := q.forwardJobs(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) swapNames(ctx context.Context, p rename.Pair) error {
	rows, err := q.ensureTypes(ctx, []string{p.Old, p.New})
	if err != nil {
		return err
	}
	oldID := rows[p.Old].ID
	newID := rows[p.New].ID
	return q.write(ctx, map[int64]bool{oldID: true, newID: true}, func(tx *db.Tx, locked lockedTypes) error {
		old := locked[oldID].row
		current := locked[newID].row
		renamesBack := current.RenamedTo == p.Old
		if old.Name != p.Old || old.RenamedTo != "" || current.Name != p.New || current.RenamedTo != "" && !renamesBack {
			// Another node was first.
			return nil
		}
		if err := rename.JobType(ctx, tx, p); err != nil {
			return err
		}
		// Names are unique, so one row steps aside.
		spareName := fmt.Sprint(reserved, "renaming.", newID)
		aside := db.SetJobTypeNameParams{ID: newID, Name: spareName, KeyName: keyNameToKeep(current)}
		if err := tx.SetJobTypeName(ctx, aside); err != nil {
			return err
		}
		paused := old.Paused || current.Paused && !renamesBack
		renamed := db.SetJobTypeNameParams{ID: oldID, Name: p.New, KeyName: keyNameToKeep(old), Paused: paused}
		if err := tx.SetJobTypeName(ctx, renamed); err != nil {
			return err
		}
		if current.Defined && !old.Defined {
			if err := copySettings(ctx, tx, current, oldID); err != nil {
				return err
			}
		}
		return tx.LeaveJobTypeAsFormerName(ctx, db.LeaveJobTypeAsFormerNameParams{ID: newID, Name: p.Old, RenamedTo: p.New})
	})
}

// copySettings keeps a name open to requests until its node stores the settings again.
func copySettings(ctx context.Context, tx *db.Tx, from db.BelfryJobType, toID int64) error {
	_, err := tx.DefineJobType(ctx, db.DefineJobTypeParams{
		ID: toID, Priority: from.Priority, MaxAttempts: from.MaxAttempts, IsUnique: from.IsUnique, Concurrency: from.Concurrency,
	})
	return err
}

// keyName is the name in the idempotency keys of a type's jobs, which a rename does not change.
func keyName(row db.BelfryJobType) string { return cmp.Or(row.KeyName, row.Name) }

func keyNameToKeep(row db.BelfryJobType) string {
	if statsOf(row).In("") == 0 {
		return ""
	}
	return keyName(row)
}

// followRenames makes each former name stand for the row of the new one.
func followRenames(rows map[string]db.BelfryJobType) map[string]db.BelfryJobType {
	followed := maps.Clone(rows)
	for name, row := range rows {
		if successor, ok := rows[row.RenamedTo]; ok {
			followed[name] = successor
		}
	}
	return followed
}

// forwardJobs moves the jobs of former names to the new ones. One that is processing follows once its attempt has ended.
func (q *Queue) forwardJobs(ctx context.Context) error {
	formerNames, err := q.node.DB.ListRenamedJobTypes(ctx)
	if err != nil {
		return fmt.Errorf("list renamed job types: %w", err)
	}
	for _, row := range formerNames {
		if stats := statsOf(row); stats.In("") == stats.Processing {
			continue
		}
		if err := q.forwardJobsOf(ctx, row); err != nil {
			return fmt.Errorf("move the jobs of %s to %s: %w", row.Name, row.RenamedTo, err)
		}
		q.wakeUp()
	}
	return nil
}

func (q *Queue) forwardJobsOf(ctx context.Context, former db.BelfryJobType) error {
	rows, err := q.ensureTypes(ctx, []string{former.RenamedTo})
	if err != nil {
		return err
	}
	toID := rows[former.RenamedTo].ID
	for more := true; more && toID != former.ID; {
		err := q.write(ctx, map[int64]bool{former.ID: true, toID: true}, func(_ *db.Tx, locked lockedTypes) error {
			from := locked[former.ID]
			to := locked[toID]
			more = false
			if from.row.RenamedTo != to.row.Name {
				return nil
			}
			if err := from.forwardBatch(ctx, to); err != nil {
				return err
			}
			more = statsOf(from.row) != statsOf(from.stored)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *typeTx) forwardBatch(ctx context.Context, to *typeTx) error {
	// With the lock, nobody passes a turn to a job's old place in the queue.
	if err := t.turns.lock(ctx); err != nil {
		return err
	}
	queued, err := t.ListQueuedJobs(ctx, db.ListQueuedJobsParams{TypeID: t.row.ID, Place: math.MinInt64, Limit: forwardBatch})
	if err != nil {
		return err
	}
	for _, job := range queued {
		if err := t.forwardPending(ctx, to, job); err != nil {
			return err
		}
	}
	for status := range endStatuses {
		if err := t.forwardEnded(ctx, to, status); err != nil {
			return err
		}
	}
	return nil
}

// forwardPending keeps the job's place. With a pending twin in the other type it is merged into that.
func (t *typeTx) forwardPending(ctx context.Context, to *typeTx, queued db.ListQueuedJobsRow) error {
	job, err := t.GetJobRow(ctx, queued.JobID)
	if err != nil {
		return err
	}
	if _, err := t.removePending(ctx, job); err != nil {
		return err
	}
	if err := t.MoveJobs(ctx, db.MoveJobsParams{TypeID: to.row.ID, KeyName: keyName(t.row), Ids: []int64{job.ID}}); err != nil {
		return err
	}
	job.TypeID = to.row.ID
	if isOrdered(job) {
		to.insertQueued(job.ID, queued.Place)
		return nil
	}
	_, err = to.requeue(ctx, job)
	return err
}

func (t *typeTx) forwardEnded(ctx context.Context, to *typeTx, status endStatus) error {
	newest := db.ListEndedJobIDsParams{TypeID: t.row.ID, Status: status, JobID: math.MaxInt64, Limit: forwardBatch}
	ids, err := t.ListEndedJobIDs(ctx, newest)
	if err != nil || len(ids) == 0 {
		return err
	}
	if status == endFailed {
		causes, err := t.CountCausesOfJobs(ctx, ids)
		if err != nil {
			return err
		}
		for _, c := range causes {
			t.countCause(c.Cause, -c.Total)
			to.countCause(c.Cause, c.Total)
		}
	}
	*t.count(status) -= int64(len(ids))
	*to.count(status) += int64(len(ids))
	if err := t.MoveJobs(ctx, db.MoveJobsParams{TypeID: to.row.ID, KeyName: keyName(t.row), Ids: ids}); err != nil {
		return err
	}
	return t.MoveJobEnds(ctx, db.MoveJobEndsParams{NewTypeID: to.row.ID, OldTypeID: t.row.ID, Status: status, Ids: ids})
}

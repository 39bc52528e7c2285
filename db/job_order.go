package db

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// JobTurn is a row of belfry_job_turns.
type JobTurn struct {
	JobID, Turn int64
	OrderKey    []byte
}

// InsertJobTurns puts jobs in the order of their keys.
func (q *Queries) InsertJobTurns(ctx context.Context, rows []JobTurn) error {
	return insertAll(ctx, q, "belfry_job_turns (job_id, turn, order_key)", rows, func(v *values, r JobTurn) {
		v.int(r.JobID, r.Turn)
		v.blob(r.OrderKey)
	})
}

// DeleteJobTurns takes jobs, of which there is at least one, out of the order of their keys.
// Only the form of DELETE for several tables takes an index, without which MySQL may scan and wait for others' rows.
func (q *Queries) DeleteJobTurns(ctx context.Context, ids []int64) error {
	const start = "DELETE /*! belfry_job_turns */ FROM belfry_job_turns /*! FORCE INDEX (PRIMARY) */ WHERE "
	_, err := q.db.ExecContext(ctx, start+"job_id IN ("+listOf(ids)+")")
	return err
}

// UsedOrderKeys tells which of these keys some job has a turn of.
func (q *Queries) UsedOrderKeys(ctx context.Context, keys []string) (map[string]bool, error) {
	// SQLite allows a compound SELECT 500 parts.
	const keysAtOnce = 100
	const one = "SELECT (SELECT order_key FROM belfry_job_turns WHERE order_key = ? LIMIT 1)"
	used := map[string]bool{}
	for some := range slices.Chunk(keys, keysAtOnce) {
		args := make([]any, len(some))
		for i, key := range some {
			args[i] = []byte(key)
		}
		var key []byte
		query := strings.Join(slices.Repeat([]string{one}, len(some)), " UNION ALL ")
		if err := q.eachRow(ctx, query, args, []any{&key}, func() { used[string(key)] = true }); err != nil {
			return nil, err
		}
	}
	return used, nil
}

// JobsWithOrderKey tells which of these jobs have an order key.
func (q *Queries) JobsWithOrderKey(ctx context.Context, ids []int64) (map[int64]bool, error) {
	ordered := map[int64]bool{}
	if len(ids) == 0 {
		return ordered, nil
	}
	var id int64
	query := "SELECT id FROM belfry_jobs WHERE (" + idsIn(ids) + ") AND LENGTH(order_key) > 0"
	err := q.eachRow(ctx, query, nil, []any{&id}, func() { ordered[id] = true })
	return ordered, err
}

// FirstOfSameKey returns, for each of these jobs, the job whose turn it is under
// the same order key, with the sort key of its row in belfry_jobs. A key with no turns left has none.
func (q *Queries) FirstOfSameKey(ctx context.Context, jobIDs []int64) (map[int64]QueuedJob, error) {
	return q.firstOfKeys(ctx, "belfry_jobs", "TRUE", jobIDs)
}

// FirstOtherOfSameKey is FirstOfSameKey as if each job had no turn itself.
func (q *Queries) FirstOtherOfSameKey(ctx context.Context, jobIDs []int64) (map[int64]QueuedJob, error) {
	return q.firstOfKeys(ctx, "belfry_jobs", "t.job_id <> k.id", jobIDs)
}

// FirstOfHandovers is FirstOfSameKey for the ids of handovers.
func (q *Queries) FirstOfHandovers(ctx context.Context, ids []int64) (map[int64]QueuedJob, error) {
	return q.firstOfKeys(ctx, "belfry_job_handovers", "TRUE", ids)
}

// firstOfKeys finds, for rows k of a table, the first turn t of their key that meets a condition.
func (q *Queries) firstOfKeys(ctx context.Context, table, condition string, ids []int64) (map[int64]QueuedJob, error) {
	first := make(map[int64]QueuedJob, len(ids))
	if len(ids) == 0 {
		return first, nil
	}
	// The LIMIT keeps f from being merged into the join, where MariaDB would run its subquery twice for each row.
	query := fmt.Sprintf(`SELECT /*! STRAIGHT_JOIN */ f.id, j.type_id, j.place, j.id
		FROM (
			SELECT k.id, (
				SELECT t.job_id FROM belfry_job_turns t /*! FORCE INDEX (belfry_job_turns_key) */
				WHERE t.order_key = k.order_key AND %s ORDER BY t.turn LIMIT 1) AS first_id
			FROM %s k WHERE k.id IN (%s) LIMIT %d
		) f CROSS JOIN belfry_jobs j /*! FORCE INDEX (PRIMARY) */
		WHERE j.id = f.first_id`, condition, table, listOf(ids), len(ids))
	var id int64
	var job QueuedJob
	err := q.eachRow(ctx, query, nil, []any{&id, &job.TypeID, &job.SortKey, &job.JobID}, func() { first[id] = job })
	return first, err
}

// listOf sorts the ids, which spares the database most of that work.
func listOf(ids []int64) string {
	var list values
	list.int(slices.Sorted(slices.Values(ids))...)
	list.dropLastComma()
	return string(list.text)
}

// eachRow scans each row into columns, and then calls visit.
func (q *Queries) eachRow(ctx context.Context, query string, args, columns []any, visit func()) error {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// UnblockQueuedJobs takes blockedBit out of the sort keys of those of one type's jobs that are queued with it.
func (q *Queries) UnblockQueuedJobs(ctx context.Context, jobs []QueuedJob, blockedBit, now int64) error {
	const update = "UPDATE belfry_job_queue /*! FORCE INDEX (PRIMARY) */ SET place = place - %d, unblocked_at = %d WHERE %s"
	for _, condition := range blockedAmong(jobs, blockedBit) {
		if _, err := q.db.ExecContext(ctx, fmt.Sprintf(update, blockedBit, now, condition)); err != nil {
			return err
		}
	}
	return nil
}

// DeleteIfAllBlocked deletes some of one type's jobs from the queue if each is there with blockedBit, and otherwise none.
func (tx PipelinedTx) DeleteIfAllBlocked(ctx context.Context, jobs []QueuedJob, blockedBit int64) (deleted bool, err error) {
	if _, err := tx.Deferred.db.ExecContext(ctx, "SAVEPOINT blocked_jobs"); err != nil {
		return false, err
	}
	const start = "DELETE /*! belfry_job_queue */ FROM belfry_job_queue /*! FORCE INDEX (PRIMARY) */ WHERE "
	missing := int64(len(jobs))
	for _, condition := range blockedAmong(jobs, blockedBit) {
		result, err := tx.db.ExecContext(ctx, start+condition)
		if err != nil {
			return false, err
		}
		rows, err := result.RowsAffected()
		if err != nil {
			return false, err
		}
		missing -= rows
	}
	if missing > 0 {
		if _, err := tx.Deferred.db.ExecContext(ctx, "ROLLBACK TO SAVEPOINT blocked_jobs"); err != nil {
			return false, err
		}
	}
	_, err = tx.Deferred.db.ExecContext(ctx, "RELEASE SAVEPOINT blocked_jobs")
	return missing == 0, err
}

// blockedAmong returns conditions that together find one type's jobs in the queue, if they are there with blockedBit.
func blockedAmong(jobs []QueuedJob, blockedBit int64) (conditions []string) {
	// SQLite limits the depth of an expression.
	const placesAtOnce = 200
	idsAt := map[int64][]int64{}
	for _, job := range jobs {
		idsAt[job.SortKey|blockedBit] = append(idsAt[job.SortKey|blockedBit], job.JobID)
	}
	for places := range slices.Chunk(slices.Sorted(maps.Keys(idsAt)), placesAtOnce) {
		terms := make([]string, len(places))
		for i, place := range places {
			terms[i] = fmt.Sprintf("type_id = %d AND place = %d AND job_id IN (%s)", jobs[0].TypeID, place, listOf(idsAt[place]))
		}
		conditions = append(conditions, strings.Join(terms, " OR "))
	}
	return conditions
}

package db

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The statements here take many rows at once, which sqlc cannot express.
// Integers are written into the text, which is much cheaper than binding them;
// everything else is bound.

const (
	bulkRows = 1000
	// bulkBytes keeps a statement under MariaDB's packet limit, even when escaping doubles it.
	bulkBytes = 2 << 20
)

// values builds the rows of an INSERT.
type values struct {
	text  []byte
	args  []any
	bytes int
}

func (v *values) int(numbers ...int64) {
	for _, n := range numbers {
		v.text = append(strconv.AppendInt(v.text, n, 10), ',')
	}
}

func (v *values) blob(b []byte) {
	if len(b) == 0 {
		v.text = append(v.text, "x'',"...)
		return
	}
	v.text = append(v.text, "?,"...)
	v.args = append(v.args, b)
	v.bytes += len(b)
}

func (v *values) string(s string) {
	if s == "" {
		v.text = append(v.text, "'',"...)
		return
	}
	v.text = append(v.text, "?,"...)
	v.args = append(v.args, s)
	v.bytes += len(s)
}

func (v *values) time(t time.Time) {
	v.text = append(v.text, "?,"...)
	v.args = append(v.args, t)
}

func (v *values) dropLastComma() { v.text = v.text[:len(v.text)-1] }

func insertAll[T any](ctx context.Context, q *Queries, into string, rows []T, write func(*values, T)) error {
	return writeAll(ctx, q, "INSERT INTO "+into, rows, write)
}

func writeAll[T any](ctx context.Context, q *Queries, start string, rows []T, write func(*values, T)) error {
	var v values
	for len(rows) > 0 {
		v = values{text: fmt.Appendf(v.text[:0], "%s VALUES ", start)}
		for n := 0; len(rows) > 0 && n < bulkRows && v.bytes < bulkBytes; n++ {
			v.text = append(v.text, '(')
			write(&v, rows[0])
			v.dropLastComma()
			v.text = append(v.text, "),"...)
			rows = rows[1:]
		}
		v.dropLastComma()
		if _, err := q.db.ExecContext(ctx, string(v.text), v.args...); err != nil {
			return err
		}
	}
	return nil
}

// InsertJobs adds new jobs, whose ids rise in this order.
func (q *Queries) InsertJobs(ctx context.Context, rows []BelfryJob) error {
	const into = "belfry_jobs (type_id, place, max_attempts, created_at, unique_key, order_key, label, payload)"
	return insertAll(ctx, q, into, rows, func(v *values, r BelfryJob) {
		v.int(r.TypeID, r.Place, r.MaxAttempts, r.CreatedAt)
		v.blob(r.UniqueKey)
		v.blob(r.OrderKey)
		v.string(r.Label)
		v.blob(r.Payload)
	})
}

// QueuedJob is a row of belfry_job_queue.
type QueuedJob struct{ TypeID, SortKey, JobID, UnblockedAt int64 }

// InsertQueuedJobs makes jobs pending.
func (q *Queries) InsertQueuedJobs(ctx context.Context, rows []QueuedJob) error {
	return insertAll(ctx, q, "belfry_job_queue (type_id, place, job_id, unblocked_at)", rows, func(v *values, r QueuedJob) {
		v.int(r.TypeID, r.SortKey, r.JobID, r.UnblockedAt)
	})
}

// DeleteQueuedJobRange deletes jobs that stand next to each other in a type's queue.
// With an exact start, InnoDB need not step over deleted rows that it has yet to
// purge. With the LIMIT it does not wait for the row behind them, which can be another type's.
func (q *Queries) DeleteQueuedJobRange(ctx context.Context, jobs []QueuedJob) error {
	const oneKey = "type_id = %[1]d AND place = %[2]d AND job_id BETWEEN %[3]d AND %[5]d"
	const severalKeys = "type_id = %[1]d AND place = %[2]d AND job_id >= %[3]d" +
		" OR type_id = %[1]d AND place > %[2]d AND place < %[4]d" +
		" OR type_id = %[1]d AND place = %[4]d AND job_id <= %[5]d"
	first, last := jobs[0], jobs[len(jobs)-1]
	where := severalKeys
	if first.SortKey == last.SortKey {
		where = oneKey
	}
	where = fmt.Sprintf(where, first.TypeID, first.SortKey, first.JobID, last.SortKey, last.JobID)
	_, err := q.db.ExecContext(ctx, fmt.Sprintf("DELETE FROM belfry_job_queue WHERE %s /*! LIMIT %d */", where, len(jobs)))
	return err
}

// SaveJobAttempts adds attempts, in place of any with the same job and number.
func (q *Queries) SaveJobAttempts(ctx context.Context, rows []BelfryJobAttempt) error {
	const start = "REPLACE INTO belfry_job_attempts " +
		"(job_id, number, node_name, due_at, started_at, ended_at, status, code, message, output)"
	return writeAll(ctx, q, start, rows, func(v *values, r BelfryJobAttempt) {
		v.int(r.JobID, r.Number)
		v.string(r.NodeName)
		v.time(r.DueAt)
		v.time(r.StartedAt)
		v.time(r.EndedAt)
		v.string(r.Status)
		v.string(r.Code)
		v.string(r.Message)
		v.blob(r.Output)
	})
}

// InsertJobEnds records how jobs ended. The commonest end, completed at the first
// attempt with no result, is left to the columns' defaults, so the server has less to parse.
func (q *Queries) InsertJobEnds(ctx context.Context, rows []BelfryJobEnd) error {
	plain := make([]BelfryJobEnd, 0, len(rows))
	var others []BelfryJobEnd
	for _, r := range rows {
		if r.Status == 1 && r.Attempts == 1 && len(r.Result) == 0 {
			plain = append(plain, r)
		} else {
			others = append(others, r)
		}
	}
	const intoPlain = "belfry_job_ends (type_id, job_id, started_at, ended_at, node_name)"
	err := insertAll(ctx, q, intoPlain, plain, func(v *values, r BelfryJobEnd) {
		v.int(r.TypeID, r.JobID, r.StartedAt, r.EndedAt)
		v.string(r.NodeName)
	})
	if err != nil {
		return err
	}
	const into = "belfry_job_ends (type_id, status, job_id, attempts, started_at, ended_at, node_name, result)"
	return insertAll(ctx, q, into, others, func(v *values, r BelfryJobEnd) {
		v.int(r.TypeID, int64(r.Status), r.JobID, r.Attempts, r.StartedAt, r.EndedAt)
		v.string(r.NodeName)
		v.blob(r.Result)
	})
}

// JobInput is what a worker needs of a job's row.
type JobInput struct {
	KeyName                               string
	Attempts, MaxAttempts, CreatedAt      int64
	LaterSince, RetriedAt, RetriedAttempt int64
	UniqueKey, OrderKey, Payload          []byte
}

// GetJobInputs reads the jobs with these ids, of which there is at least one.
func (q *Queries) GetJobInputs(ctx context.Context, ids []int64) (map[int64]JobInput, error) {
	query := "SELECT id, attempts, max_attempts, created_at, later_since, retried_at, retried_attempt, " +
		"unique_key, order_key, key_name, payload FROM belfry_jobs WHERE " + idsIn(ids)
	rows, err := q.db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	inputs := make(map[int64]JobInput, len(ids))
	var id int64
	var in JobInput
	for rows.Next() {
		err := rows.Scan(&id, &in.Attempts, &in.MaxAttempts, &in.CreatedAt,
			&in.LaterSince, &in.RetriedAt, &in.RetriedAttempt, &in.UniqueKey, &in.OrderKey, &in.KeyName, &in.Payload)
		if err != nil {
			return nil, err
		}
		inputs[id] = in
	}
	return inputs, rows.Err()
}

// idsIn is the condition for some ids. Long stretches without a gap become
// ranges, which a server reads several times faster than single ids.
func idsIn(ids []int64) string {
	const minRange, maxRanges = 16, 50
	var ranges []string
	var singles values
	ids = slices.Sorted(slices.Values(ids))
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] == ids[n-1]+1 {
			n++
		}
		if n >= minRange && len(ranges) < maxRanges {
			ranges = append(ranges, fmt.Sprintf("id BETWEEN %d AND %d", ids[0], ids[n-1]))
		} else {
			singles.int(ids[:n]...)
		}
		ids = ids[n:]
	}
	if len(singles.text) > 0 {
		singles.dropLastComma()
		ranges = append(ranges, fmt.Sprintf("id IN (%s)", singles.text))
	}
	return strings.Join(ranges, " OR ")
}

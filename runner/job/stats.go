package job

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/internal/trouble"
)

// Stats counts a type's jobs by status.
type Stats struct {
	Type   string `json:"type"`
	Paused bool   `json:"paused"`
	// PausedUntil is when the pause ends by itself, or nil.
	PausedUntil *time.Time `json:"paused_until"`
	// Served is false when no node has worked the type lately, so that its jobs wait.
	Served      bool `json:"served"`
	Concurrency int  `json:"concurrency"`
	Pending     int  `json:"pending"`
	Processing  int  `json:"processing"`
	Completed   int  `json:"completed"`
	Failed      int  `json:"failed"`
	Cancelled   int  `json:"cancelled"`
	// RunsOn is the label that this process's definition of the type asks for.
	RunsOn string `json:"runs_on"`
	// OldestDue is since when the longest waiting job has been due, or nil. One that waits for its turn is not due.
	OldestDue *time.Time `json:"oldest_due"`
	// FailureStreak counts the first attempts that have failed since a job last succeeded, and LastError is that of the last.
	FailureStreak int    `json:"failure_streak"`
	LastError     string `json:"last_error"`
	// FailingSince is when the streak reached FailingAfter, and BacklogSince when a wait reached AlertWait. Each may be nil.
	FailingSince *time.Time `json:"failing_since"`
	BacklogSince *time.Time `json:"backlog_since"`
}

func statsOf(r db.BelfryJobType) Stats {
	return Stats{
		Type: r.Name, Paused: r.Paused, Concurrency: int(r.Concurrency),
		Pending: int(r.Pending), Processing: int(r.Processing),
		Completed: int(r.Completed), Failed: int(r.Failed), Cancelled: int(r.Cancelled),
	}
}

// In counts the jobs in a status, or for "" all of them.
func (s Stats) In(status Status) int {
	switch status {
	case Pending:
		return s.Pending
	case Processing:
		return s.Processing
	case Completed:
		return s.Completed
	case Failed:
		return s.Failed
	case Cancelled:
		return s.Cancelled
	case "":
		return s.Pending + s.Processing + s.Completed + s.Failed + s.Cancelled
	}
	return 0
}

// Stats returns the types that this process defines or that have jobs, by name. It
// leaves out one that no node has ever defined, once all its jobs are cancelled.
func (q *Queue) Stats(ctx context.Context) ([]Stats, error) {
	rows, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	troubles, err := trouble.List(ctx, q.node.DB.Queries, event.Jobs)
	if err != nil {
		return nil, err
	}
	stats := []Stats{}
	now := q.node.DB.Now()
	defined := q.defined()
	for _, r := range rows {
		s := statsOf(r)
		if s.In("") == 0 && defined[r.Name] == nil || !r.Defined && s.In("") == s.Cancelled {
			continue
		}
		s.Served = q.isServed(r, now)
		if def := defined[r.Name]; def != nil {
			s.RunsOn = def.RunsOn
		}
		s.FailureStreak = int(troubles[r.Name].Failures)
		s.LastError = troubles[r.Name].LastError
		s.FailingSince = troubles[r.Name].FailingSince
		s.BacklogSince = troubles[r.Name].BacklogSince
		s.OldestDue, err = oldestDueOrTwin(ctx, q.node.DB.Queries, r, now)
		if err != nil {
			return nil, fmt.Errorf("read the queue of %s: %w", r.Name, err)
		}
		if s.Paused {
			s.PausedUntil, err = q.node.Pauses.End(ctx, pause.Job, r.Name)
			if err != nil {
				return nil, err
			}
		}
		stats = append(stats, s)
	}
	return stats, nil
}

func (q *Queue) isServed(t db.BelfryJobType, now time.Time) bool {
	def := q.defined()[t.Name]
	workedHere := def != nil && q.workerCount > 0 && q.node.MayRun(def.RunsOn)
	return workedHere || t.IsServed(now)
}

// oldestDueDepth is how many jobs of a priority oldestDue reads.
const oldestDueDepth = 100

// oldestDue looks at the first jobs of each priority. A blocked job is not due, and
// one that has waited for its turn is due since that came, although it keeps its place.
func oldestDue(ctx context.Context, q *db.Queries, t db.BelfryJobType, now time.Time) (oldest *time.Time, err error) {
	for from := int64(0); t.Pending > 0; {
		rows, err := q.ListQueuedJobTimes(ctx, db.ListQueuedJobTimesParams{TypeID: t.ID, Place: from, Limit: oldestDueDepth})
		if err != nil || len(rows) == 0 {
			return oldest, err
		}
		for _, row := range rows {
			if isBlocked(row.Place) {
				return oldest, nil
			}
			if due := timeOf(max(dueOf(row.Place), row.UnblockedAt)); !due.After(now) && (oldest == nil || due.Before(*oldest)) {
				oldest = &due
			}
		}
		from = nextPriority(rows[0].Place)
	}
	return oldest, nil
}

// CountByStatus counts the jobs of a type, or for "" of all types. The status "" has their sum.
func (q *Queue) CountByStatus(ctx context.Context, typeName string) (map[Status]int, error) {
	types, err := q.typesOf(ctx, Filter{Type: typeName})
	if err != nil {
		return nil, fmt.Errorf("count jobs: %w", err)
	}
	counts := map[Status]int{}
	for _, t := range types {
		for _, status := range []Status{"", Pending, Processing, Completed, Failed, Cancelled} {
			counts[status] += statsOf(t).In(status)
		}
	}
	return counts, nil
}

// Count is exact. It reads no jobs for a filter of type, status and cause.
func (q *Queue) Count(ctx context.Context, f Filter) (count int, err error) {
	switch {
	case f.IDs != nil || f.UniqueKey != "" || f.scans():
		for jobs, err := range q.pages(ctx, f, Position{}, pageSize) {
			if err != nil {
				return 0, err
			}
			count += len(jobs)
		}
	case f.Cause != "":
		causes, err := q.LargestCauses(ctx, f, math.MaxInt)
		for _, c := range causes {
			count += c.Count
		}
		return count, err
	default:
		counts, err := q.CountByStatus(ctx, f.Type)
		return counts[f.Status], err
	}
	return count, nil
}

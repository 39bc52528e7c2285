package job

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// servedFor is how long a type counts as served after a node last said so. It
// allows for a `belfry tick` every five minutes.
const servedFor = 7 * time.Minute

// Stats counts a type's jobs by status.
type Stats struct {
	Type   string `json:"type"`
	Paused bool   `json:"paused"`
	// Served is false when no node has worked the type lately, so that its jobs wait.
	Served      bool `json:"served"`
	Concurrency int  `json:"concurrency"`
	Pending     int  `json:"pending"`
	Processing  int  `json:"processing"`
	Completed   int  `json:"completed"`
	Failed      int  `json:"failed"`
	Cancelled   int  `json:"cancelled"`
	// OldestDue is since when the longest waiting job has been due, or nil.
	OldestDue *time.Time `json:"oldest_due"`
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
	return map[Status]int{
		Pending: s.Pending, Processing: s.Processing, Completed: s.Completed, Failed: s.Failed, Cancelled: s.Cancelled,
		"": s.Pending + s.Processing + s.Completed + s.Failed + s.Cancelled,
	}[status]
}

// Stats returns the types that this process defines or that have jobs, by name.
func (q *Queue) Stats(ctx context.Context) ([]Stats, error) {
	rows, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	stats := []Stats{}
	now := q.node.DB.Now()
	defined := q.defined()
	for _, r := range rows {
		ours := defined[r.Name] != nil
		s := statsOf(r)
		if s.In("") == 0 && !ours {
			continue
		}
		s.Served = ours && q.workerCount > 0 || r.ServedAt != nil && now.Sub(*r.ServedAt) < servedFor
		s.OldestDue, err = q.oldestDue(ctx, r, now)
		if err != nil {
			return nil, fmt.Errorf("read the queue of %s: %w", r.Name, err)
		}
		stats = append(stats, s)
	}
	return stats, nil
}

// oldestDue looks at the first job of each priority.
func (q *Queue) oldestDue(ctx context.Context, t db.BelfryJobType, now time.Time) (oldest *time.Time, err error) {
	for from := int64(0); t.Pending > 0; {
		rows, err := q.node.DB.ListQueuedJobs(ctx, db.ListQueuedJobsParams{TypeID: t.ID, Place: from, Limit: 1})
		if err != nil || len(rows) == 0 {
			return oldest, err
		}
		if due := timeOf(dueOf(rows[0].Place)); !due.After(now) && (oldest == nil || due.Before(*oldest)) {
			oldest = &due
		}
		from = nextPriority(rows[0].Place)
	}
	return nil, nil
}

// Count is exact. It reads no jobs for a filter of type, status and cause.
func (q *Queue) Count(ctx context.Context, f Filter) (count int, err error) {
	switch {
	case f.IDs != nil || f.UniqueKey != "" || f.Search != "":
		for jobs, err := range q.pages(ctx, f, 0, pageSize) {
			if err != nil {
				return 0, err
			}
			count += len(jobs)
		}
	case f.Cause != "":
		causes, err := q.Causes(ctx)
		for _, c := range causes {
			if f.matches(Job{Type: c.Type, Status: Failed, Cause: c.Cause}) {
				count += c.Count
			}
		}
		return count, err
	default:
		c, err := q.newCursor(ctx, f, 0, 0)
		if err != nil {
			return 0, fmt.Errorf("count jobs: %w", err)
		}
		for _, t := range c.types {
			count += statsOf(t).In(f.Status)
		}
	}
	return count, nil
}

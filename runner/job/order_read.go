package job

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// InOrder returns up to limit jobs with an order key, or 100 for a limit of 0, in the
// order in which they run. It leaves out those that have completed or are cancelled.
func (q *Queue) InOrder(ctx context.Context, orderKey string, limit int) ([]Job, error) {
	page := db.ListJobsOfOrderKeyParams{OrderKey: []byte(orderKey), Limit: int32(db.ListLimit(limit))}
	ids, err := q.node.DB.ListJobsOfOrderKey(ctx, page)
	if err != nil {
		return nil, fmt.Errorf("list the jobs of an order key: %w", err)
	}
	types, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	jobs, err := load(ctx, q.node.DB.Queries, types, ids)
	if err != nil {
		return nil, fmt.Errorf("read the jobs of an order key: %w", err)
	}
	return jobs, nil
}

// addWaitsFor fills in WaitsFor.
func addWaitsFor(ctx context.Context, queries *db.Queries, jobs []Job) error {
	var ids []int64
	for _, job := range jobs {
		if job.OrderKey != "" && job.Status == Pending {
			ids = append(ids, job.ID)
		}
	}
	first, err := queries.FirstOfSameKey(ctx, ids)
	for i, job := range jobs {
		if other := first[job.ID].JobID; other != job.ID {
			jobs[i].WaitsFor = other
		}
	}
	return err
}

package job

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/periods"
	"github.com/belfry-cron/belfry/runner/timing"
)

// Durations says how long the last attempts of a type's completed jobs took, in each period by when they were enqueued.
func (q *Queue) Durations(ctx context.Context, typeName string) ([]timing.Period, error) {
	types, err := q.typesOf(ctx, Filter{Type: typeName})
	if err != nil {
		return nil, fmt.Errorf("read job type %s: %w", typeName, err)
	}
	if len(types) == 0 || typeName == "" {
		return nil, fmt.Errorf("%w %.200q", ErrUnknownType, typeName)
	}
	// Each period ends where the one before it began.
	end := int64(math.MaxInt64)
	return periods.Measure(q.node.DB.Now(), func(since, _ time.Time) ([]periods.Sample, error) {
		first, err := firstIDSince(ctx, q.node.DB.Queries, since)
		if err != nil {
			return nil, err
		}
		rows, err := q.node.DB.ListCompletedJobTimes(ctx, db.ListCompletedJobTimesParams{
			TypeID: types[0].ID, FirstID: first, EndID: end, Limit: timing.MaxCount,
		})
		end = first
		samples := make([]periods.Sample, len(rows))
		for i, row := range rows {
			samples[i] = periods.Sample{Start: timeOf(row.StartedAt), End: timeOf(row.EndedAt)}
		}
		return samples, err
	})
}

// firstIDSince bisects the ids, which follow the time of enqueueing. An index by time would slow every job down.
func firstIDSince(ctx context.Context, q *db.Queries, since time.Time) (int64, error) {
	if since.IsZero() {
		return 0, nil
	}
	newest, err := q.GetNewestJobID(ctx)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, err
	}
	low, high := int64(0), newest+1
	for low < high {
		middle := low + (high-low)/2
		next, err := q.GetNextJobCreation(ctx, middle)
		switch {
		case errors.Is(err, sql.ErrNoRows), err == nil && next.CreatedAt >= since.UnixMicro():
			high = middle
		case err != nil:
			return 0, err
		default:
			low = next.ID + 1
		}
	}
	return low, nil
}

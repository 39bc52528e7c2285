package job

import (
	"context"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// oldestDueOrTwin is oldestDue that also counts the jobs that wait for a processing
// twin. It finds them from the claims, since the queue may have any number of blocked jobs.
func oldestDueOrTwin(ctx context.Context, q *db.Queries, t db.BelfryJobType, now time.Time) (*time.Time, error) {
	oldest, err := oldestDue(ctx, q, t, now)
	if err != nil || t.Pending == 0 || t.Processing == 0 {
		return oldest, err
	}
	var keyed []int64
	err = eachProcessing(ctx, q, func(claim db.BelfryJobClaim, job claimedJob) {
		if claim.TypeID == t.ID && job.hasKey() {
			keyed = append(keyed, job.id)
		}
	})
	if err != nil || len(keyed) == 0 {
		return oldest, err
	}
	sortKeys, err := q.ListSortKeysOfPendingTwins(ctx, keyed)
	for _, sortKey := range sortKeys {
		if due := timeOf(dueOf(sortKey)); !due.After(now) && (oldest == nil || due.Before(*oldest)) {
			oldest = &due
		}
	}
	return oldest, err
}

package listing

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// DigestIDs returns one page of the jobs that a notification told of and that are still failed, newest first.
func (r *Reader) DigestIDs(ctx context.Context, jobType string, digest, after int64, size int) (Page[int64], error) {
	page := Page[int64]{After: after}
	ids, err := node.Of(r.runner).DB.ListFailedJobsOfDigest(ctx, db.ListFailedJobsOfDigestParams{
		Name: jobType, Digest: digest, JobID: cmp.Or(after, math.MaxInt64), Limit: int32(size + 1),
	})
	if err != nil {
		return page, fmt.Errorf("list the failed jobs of a notification: %w", err)
	}
	page.Items, page.Next = Cut(ids, size, func(id int64) int64 { return id })
	return page, nil
}

package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// digestQuiet is the least time between two notifications of a type's failed jobs.
const digestQuiet = 10 * time.Minute

// digest counts failed jobs towards the type's next notification, and writes
// that if the quiet time is over. It shares the transaction that fails them, so
// a crash loses none.
func (t *typeTx) digest(ctx context.Context, failed []jobRow) error {
	d, err := t.GetJobDigest(ctx, t.row.ID)
	if ignoreNoRows(err) != nil {
		return err
	}
	d.TypeID = t.row.ID
	// The end of the quiet time also names the digest, and 0 stands for none.
	d.QuietUntil = max(d.QuietUntil, 1)
	if err := t.markDigest(ctx, d.QuietUntil, failed); err != nil {
		return err
	}
	for _, job := range failed {
		d.Total++
		d.LastID = job.ID
		d.LastError = cmp.Or(job.LastError, job.Code)
	}
	if d.Total > 0 && d.QuietUntil <= t.Now.UnixMicro() {
		failures := event.JobsFailed{
			Type: t.row.Name, Digest: d.QuietUntil, Count: d.Total, LastID: d.LastID, LastError: d.LastError,
		}
		if err := event.Write(ctx, t.Tx, failures); err != nil {
			return err
		}
		d.Total = 0
		d.QuietUntil = t.Now.Add(digestQuiet).UnixMicro()
	}
	return t.SaveJobDigest(ctx, db.SaveJobDigestParams(d))
}

// markDigest lets a notification lead to its own jobs.
func (t *typeTx) markDigest(ctx context.Context, digest int64, failed []jobRow) error {
	if err := t.flush(ctx); err != nil {
		return err
	}
	for some := range slices.Chunk(failed, pageSize) {
		mark := db.SetDigestOfFailedJobsParams{Digest: digest, TypeID: t.row.ID}
		for _, job := range some {
			mark.Ids = append(mark.Ids, job.ID)
		}
		if err := t.Deferred.SetDigestOfFailedJobs(ctx, mark); err != nil {
			return err
		}
	}
	return nil
}

// sendDueDigests notifies of the jobs that failed in a quiet time which is now over.
func (q *Queue) sendDueDigests(ctx context.Context) error {
	typeIDs, err := q.node.DB.ListDueJobDigests(ctx, q.node.DB.Now().UnixMicro())
	if err != nil {
		return fmt.Errorf("list the digests of failed jobs: %w", err)
	}
	for _, id := range typeIDs {
		if err := q.writeOneIfAvailable(ctx, id, func(t *typeTx) error { return t.digest(ctx, nil) }); err != nil {
			return fmt.Errorf("notify of failed jobs: %w", err)
		}
	}
	return nil
}

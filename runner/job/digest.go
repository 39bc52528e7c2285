package job

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// digestQuiet is the least time between two rings for a type's failed jobs.
const digestQuiet = 10 * time.Minute

// digest adds failed jobs to those that the bell has yet to tell of, and rings
// if the type's quiet time is over. It shares the transaction that fails them,
// so a crash loses none.
func (s *shelf) digest(ctx context.Context, failed []facts) error {
	d, err := s.GetJobDigest(ctx, s.row.ID)
	if unlessGone(err) != nil {
		return err
	}
	d.TypeID = s.row.ID
	for _, job := range failed {
		d.Total, d.LastID, d.LastError = d.Total+1, job.ID, cmp.Or(job.LastError, job.Code)
	}
	if d.Total > 0 && d.QuietUntil <= s.Now.UnixMicro() {
		failures := event.JobsFailed{Type: s.row.Name, Count: d.Total, LastID: d.LastID, LastError: d.LastError}
		if err := event.Write(ctx, s.Tx, failures); err != nil {
			return err
		}
		d.Total, d.QuietUntil = 0, s.Now.Add(digestQuiet).UnixMicro()
	}
	return s.SaveJobDigest(ctx, db.SaveJobDigestParams(d))
}

// ringDigests rings for the jobs that failed in a quiet time which is now over.
func (q *Queue) ringDigests(ctx context.Context) error {
	typeIDs, err := q.node.DB.ListDueJobDigests(ctx, q.node.DB.Now().UnixMicro())
	for _, id := range typeIDs {
		if err == nil {
			err = q.writeOne(ctx, id, func(s *shelf) error { return s.digest(ctx, nil) })
		}
	}
	if err != nil {
		return fmt.Errorf("ring for failed jobs: %w", err)
	}
	return nil
}

package task

import (
	"context"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// longRun is the length from which a run is wider on the timeline than the smallest mark.
const longRun = 5 * time.Minute

func dayNumber(t time.Time) int64 { return hourOf(t) / 24 }

// noteLongRun lets the timeline find a run that took long or waited, on a later day too and among any number of others.
func noteLongRun(ctx context.Context, tx *db.Tx, run Run) error {
	began := run.StartedAt
	if run.WaitedSince != nil {
		began = *run.WaitedSince
	} else if run.EndedAt.Sub(began) < longRun {
		return nil
	}
	last := dayNumber(*run.EndedAt)
	for day := max(dayNumber(began), last-maxDays); day <= last; day++ {
		if err := tx.InsertLongRun(ctx, db.InsertLongRunParams{Day: day, RunID: run.ID}); err != nil {
			return err
		}
	}
	return nil
}

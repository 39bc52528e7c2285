package task

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Hour counts the runs that ended in one hour, and every skip, also those that share a row.
type Hour struct {
	Start time.Time
	// Partial counts the ok runs with failed items, which OK leaves out.
	OK, Partial, Skipped, Failed, Cancelled int
}

// Hours returns that many hours, oldest first, ending with this one. It reads no runs.
func (h *History) Hours(ctx context.Context, count int) ([]Hour, error) {
	first := hourOf(h.db.Now()) - int64(count) + 1
	rows, err := h.db.ListRunHours(ctx, first)
	if err != nil {
		return nil, fmt.Errorf("count runs by hour: %w", err)
	}
	hours := make([]Hour, count)
	for i := range hours {
		hours[i].Start = time.Unix((first+int64(i))*3600, 0).UTC()
	}
	for _, row := range rows {
		if row.Hour-first >= int64(count) {
			continue
		}
		hour := &hours[row.Hour-first]
		counts := map[Status]*int{
			OK: &hour.OK, partial: &hour.Partial, Skipped: &hour.Skipped, Failed: &hour.Failed, Cancelled: &hour.Cancelled,
		}
		if count := counts[Status(row.Status)]; count != nil {
			*count += int(row.Total)
		}
	}
	return hours, nil
}

// partial is a status only in the counts.
const partial Status = "partial"

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

// countRun adds a run that has ended to its hour and to its task's totals. The caller has locked the task's row.
func countRun(ctx context.Context, tx *db.Tx, run Run) error {
	if err := addToTotals(ctx, tx, run); err != nil {
		return err
	}
	row := db.AddToRunHourParams{Hour: hourOf(*run.EndedAt), Task: run.Task, Status: string(run.Status)}
	if run.Status == OK && run.FailedItems > 0 {
		row.Status = string(partial)
	}
	if found, err := tx.AddToRunHour(ctx, row); err != nil || found > 0 {
		return err
	}
	return tx.InsertRunHour(ctx, db.InsertRunHourParams(row))
}

func addToTotals(ctx context.Context, tx *db.Tx, run Run) error {
	if run.Status == Skipped {
		return tx.CountTaskSkip(ctx, run.Task)
	}
	took := max(run.EndedAt.Sub(run.StartedAt), 0).Microseconds()
	added := map[Status]int64{run.Status: 1}
	return tx.CountTaskRun(ctx, db.CountTaskRunParams{
		Name: run.Task, Ok: added[OK], Failed: added[Failed], Cancelled: added[Cancelled], Micros: took, LastMicros: took,
	})
}

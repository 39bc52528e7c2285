// Package passedover lists the days that a dated task passed over as a backfill that has
// never started. So they show, resume and leave the list as any other days that are left.
package passedover

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
)

// mostDays is the longest backfill.
const mostDays = 366

// Days are some business dates that a task did not run.
type Days struct {
	Task   string
	Params map[string]string
	// Dates are oldest first.
	Dates []string
	// OneAttempt is set for a task that does not run a date again after it failed.
	OneAttempt bool
}

// Record lists those of the days that are still to be run, and are not listed yet.
func Record(ctx context.Context, tx *db.Tx, days Days) error {
	if len(days.Dates) == 0 {
		return nil
	}
	if err := tx.LockTask(ctx, days.Task); err != nil {
		return err
	}
	dates, err := stillToRun(ctx, tx, days)
	if err != nil {
		return err
	}
	params, err := json.Marshal(days.Params)
	if err != nil {
		return err
	}
	backfills, err := tx.ListBackfillsOfTask(ctx, days.Task)
	if err != nil {
		return err
	}
	var earlier db.BelfryBackfill
	for _, b := range backfills {
		if b.Params != string(params) {
			continue
		}
		listed := strings.Fields(b.Days)
		dates = slices.DeleteFunc(dates, func(date string) bool { return slices.Contains(listed, date) })
		if b.RunID == 0 && len(listed) < mostDays {
			earlier = b
		}
	}
	if len(dates) == 0 {
		return nil
	}
	// The longer list gets a new id, so that Resume and Discard never take a day that the person has not seen.
	if _, err := tx.DeleteBackfill(ctx, earlier.ID); err != nil {
		return err
	}
	dates = append(dates, strings.Fields(earlier.Days)...)
	slices.Sort(dates)
	for some := range slices.Chunk(dates, mostDays) {
		_, err := tx.InsertBackfill(ctx, db.InsertBackfillParams{
			Task: days.Task, FirstDate: some[0], LastDate: some[len(some)-1], Total: int64(len(some)),
			Days: strings.Join(some, " "), Params: string(params),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func stillToRun(ctx context.Context, tx *db.Tx, days Days) ([]string, error) {
	span := db.ListDatesParams{Task: days.Task, FromDate: days.Dates[0], ToDate: days.Dates[len(days.Dates)-1]}
	tried, err := tx.ListDates(ctx, span)
	if err != nil {
		return nil, err
	}
	settled := map[string]bool{}
	for _, row := range tried {
		settled[row.BusinessDate] = row.Done || days.OneAttempt
	}
	return slices.DeleteFunc(slices.Clone(days.Dates), func(date string) bool { return settled[date] }), nil
}

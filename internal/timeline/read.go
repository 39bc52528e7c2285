package timeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/task"
)

const secondsAnHour = 3600

// Partial is the status under which an hour counts the ok runs with failed items.
const Partial task.Status = "partial"

type reader struct {
	Window
	queries *db.Queries
	now     time.Time
}

func (w Window) firstHour() int64 { return w.Start.Unix() / secondsAnHour }
func (w Window) lastHour() int64  { return (w.End.Unix() - 1) / secondsAnHour }

// EndOf is when a run ended, or now.
func EndOf(run task.Run, now time.Time) time.Time { return *cmp.Or(run.EndedAt, &now) }

// touches reports whether any of a run, or of its wait, is in the window.
func (w Window) touches(run task.Run, now time.Time) bool {
	return cmp.Or(run.WaitedSince, &run.StartedAt).Before(w.End) && !EndOf(run, now).Before(w.Start)
}

func runOf(row db.ListEndedRunMarksRow) task.Run {
	return task.Run{
		ID: row.ID, Task: row.Task, Status: task.Status(row.Status), Reason: row.Reason, StartedAt: row.StartedAt, EndedAt: row.EndedAt,
		Count: int(row.Streak), FailedItems: int(row.FailedItems), WaitedSince: row.WaitedSince, WaitedFor: row.WaitedFor,
	}
}

func addCount(hour *task.Hour, status string, total int64) {
	counts := map[task.Status]*int{
		task.OK: &hour.OK, Partial: &hour.Partial, task.Skipped: &hour.Skipped, task.Failed: &hour.Failed, task.Cancelled: &hour.Cancelled,
	}
	if count := counts[task.Status(status)]; count != nil {
		*count += int(total)
	}
}

// outline returns a row for every task, with its total and its long and running runs.
func (r reader) outline(ctx context.Context, names []string) (_ []Row, incomplete bool, err error) {
	rows := map[string]Row{}
	for _, name := range names {
		rows[name] = Row{Task: name}
	}
	sums, err := r.queries.SumRunHours(ctx, db.SumRunHoursParams{FirstHour: r.firstHour(), LastHour: r.lastHour()})
	if err != nil {
		return nil, false, err
	}
	for _, sum := range sums {
		row := rows[sum.Task]
		row.Task = sum.Task
		addCount(&row.Total, sum.Status, sum.Total)
		rows[sum.Task] = row
	}
	runs, incomplete, err := r.longAndRunning(ctx)
	for _, run := range runs {
		if r.touches(run, r.now) {
			row := rows[run.Task]
			row.Task = run.Task
			row.Runs = append(row.Runs, run)
			rows[run.Task] = row
		}
	}
	return slices.Collect(maps.Values(rows)), incomplete, err
}

func (r reader) longAndRunning(ctx context.Context) (runs []task.Run, incomplete bool, err error) {
	running, err := r.queries.ListRunningMarks(ctx)
	if err != nil {
		return nil, false, err
	}
	for _, row := range running {
		runs = append(runs, runOf(db.ListEndedRunMarksRow(row)))
	}
	long, err := r.queries.ListLongRunMarks(ctx, db.ListLongRunMarksParams{
		FirstDay: r.firstHour() / 24, LastDay: r.lastHour() / 24, Limit: maxLongRuns,
	})
	for _, row := range long {
		runs = append(runs, runOf(db.ListEndedRunMarksRow(row)))
	}
	return inOrder(runs), len(long) == maxLongRuns, err
}

// inOrder sorts by start, and keeps one of each run.
func inOrder(runs []task.Run) []task.Run {
	slices.SortFunc(runs, func(a, b task.Run) int { return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.ID, b.ID)) })
	return slices.CompactFunc(runs, func(a, b task.Run) bool { return a.ID == b.ID })
}

// fill adds the other runs and the hours to the rows of a page.
func (r reader) fill(ctx context.Context, rows []Row) error {
	triggers, err := r.queries.ListRunTriggers(ctx, db.RunSearch{})
	if err != nil || len(triggers) == 0 || len(rows) == 0 {
		return err
	}
	names := make([]string, len(rows))
	for i := range rows {
		names[i] = rows[i].Task
		if err := r.addRuns(ctx, &rows[i], triggers); err != nil {
			return err
		}
	}
	counts, err := r.queries.ListRunHoursOfTasks(ctx, db.ListRunHoursOfTasksParams{
		FirstHour: r.firstHour(), LastHour: r.lastHour(), Tasks: names,
	})
	for _, count := range counts {
		rows[slices.Index(names, count.Task)].addHour(count)
	}
	return err
}

// addRuns adds all of a task's runs if they are few, and otherwise each unusual kind that is.
func (r reader) addRuns(ctx context.Context, row *Row, triggers []string) error {
	addIfFew := func(statuses ...string) (bool, error) {
		found, err := r.queries.ListEndedRunMarks(ctx, db.ListEndedRunMarksParams{
			Task: row.Task, Triggers: triggers, Statuses: statuses, FirstStart: r.Start.UTC(), EndStart: r.End.UTC(), Limit: MaxRuns + 1,
		})
		if err != nil || len(found) > MaxRuns {
			return false, err
		}
		for _, run := range found {
			row.Runs = append(row.Runs, runOf(run))
		}
		row.Runs = inOrder(row.Runs)
		return true, nil
	}
	if few, err := addIfFew(db.EndedStatuses...); few || err != nil {
		return err
	}
	row.Crowded = true
	if _, err := addIfFew(string(task.Failed), string(task.Cancelled)); err != nil {
		return err
	}
	_, err := addIfFew(string(task.Skipped))
	return err
}

// addHour takes counts in the order of their hours. Of a row that is not crowded it keeps
// those that no run explains: a streak of skips, or a short run, that began before the window.
func (r *Row) addHour(count db.BelfryRunHour) {
	start := time.Unix(count.Hour*secondsAnHour, 0).UTC()
	if !r.Crowded && r.HasRunIn(start, task.Status(count.Status)) {
		return
	}
	if len(r.Hours) == 0 || !r.Hours[len(r.Hours)-1].Start.Equal(start) {
		r.Hours = append(r.Hours, task.Hour{Start: start})
	}
	addCount(&r.Hours[len(r.Hours)-1], count.Status, count.Total)
}

// HasRunIn reports whether one of Runs has the status, and lasted into the hour.
func (r *Row) HasRunIn(hour time.Time, status task.Status) bool {
	window := Window{hour, hour.Add(time.Hour)}
	return slices.ContainsFunc(r.Runs, func(run task.Run) bool {
		hasStatus := run.Status == status || status == Partial && run.FailedItems > 0
		return hasStatus && run.EndedAt != nil && window.touches(run, hour)
	})
}

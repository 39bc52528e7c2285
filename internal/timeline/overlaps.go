package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

// slot is the length of an Overlap.
const slot = 10 * time.Minute

// Overlap is a stretch of time in which tasks ran at once.
type Overlap struct {
	Window
	// Tasks are the most that ran at one moment, by name.
	Tasks []string
}

// change is a run's start or end.
type change struct {
	at   time.Time
	task string
	step int
}

// changesOf is ordered by time. An end comes before a start at the same moment, as those runs do not overlap.
func changesOf(rows []Row, now time.Time) (changes []change) {
	for _, row := range rows {
		for _, run := range row.Runs {
			if end := EndOf(run, now); run.Status != task.Skipped && end.After(run.StartedAt) {
				changes = append(changes, change{run.StartedAt, row.Task, 1}, change{end, row.Task, -1})
			}
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(a.at.Compare(b.at), a.step-b.step) })
	return changes
}

func overlaps(rows []Row, w Window, now time.Time) (found []Overlap) {
	changes := changesOf(rows, now)
	running := map[string]int{}
	applyNext := func() {
		running[changes[0].task] += changes[0].step
		if running[changes[0].task] == 0 {
			delete(running, changes[0].task)
		}
		changes = changes[1:]
	}
	for start := w.Start; start.Before(w.End); start = start.Add(slot) {
		for len(changes) > 0 && !changes[0].at.After(start) {
			applyNext()
		}
		end := start.Add(slot)
		most := slices.Collect(maps.Keys(running))
		for len(changes) > 0 && changes[0].at.Before(end) {
			applyNext()
			if len(running) > len(most) {
				most = slices.Collect(maps.Keys(running))
			}
		}
		if len(most) < 2 {
			continue
		}
		slices.Sort(most)
		if last := len(found) - 1; last >= 0 && found[last].End.Equal(start) && slices.Equal(found[last].Tasks, most) {
			found[last].End = end
		} else {
			found = append(found, Overlap{Window{start, end}, most})
		}
	}
	return found
}

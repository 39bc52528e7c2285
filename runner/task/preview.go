package task

import (
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// Preview says what a request would do with its dates. Each list is oldest first.
type Preview struct {
	Days []string
	// Early are the days that a dated task would run before their turn: with OncePerDate, those
	// after the ones that a trigger with no date runs today, and without it, those after today.
	Early []string
	// NeedForce are the days that OnceAny would pass over although they are not done.
	NeedForce []string
}

// Preview checks a request as Start does, and starts nothing.
func (s *Set) Preview(ctx context.Context, req Request) (Preview, error) {
	t, err := s.Find(ctx, req.Task)
	if err != nil {
		return Preview{}, err
	}
	p, err := s.newPlan(t, req, origin{})
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Days: p.days}
	lastDue := t.today(s.node.DB.Now())
	if t.OncePerDate != "" {
		lastDue = slices.Max(t.DatesOn(lastDue))
	}
	if t.IsDated() {
		preview.Early = slices.DeleteFunc(slices.Clone(p.days), func(day string) bool { return day <= lastDue })
	}
	if !req.Force {
		preview.NeedForce, err = s.needForce(ctx, t, p.days)
	}
	return preview, err
}

// needForce returns those of the ordered days that have had their one attempt and are not done.
func (s *Set) needForce(ctx context.Context, t Task, days []string) ([]string, error) {
	if t.OncePerDate != OnceAny {
		return nil, nil
	}
	rows, err := s.node.DB.ListDates(ctx, db.ListDatesParams{Task: t.Name, FromDate: days[0], ToDate: days[len(days)-1]})
	if err != nil {
		return nil, fmt.Errorf("read the dates of %s: %w", t.Name, err)
	}
	var found []string
	for _, row := range rows {
		if !row.Done && DayStatus(row.Status) != DayRunning && slices.Contains(days, row.BusinessDate) {
			found = append(found, row.BusinessDate)
		}
	}
	slices.Sort(found)
	return found, nil
}

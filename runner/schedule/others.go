package schedule

import (
	"context"
	"fmt"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/catalog"
)

// schedulesOf returns the schedule of each row that has one: this process's own, or else that of another node's task.
func (s *Scheduler) schedulesOf(ctx context.Context, rows []db.BelfrySchedule) (map[key]Schedule, error) {
	schedules := map[key]Schedule{}
	var others []string
	for _, row := range rows {
		if schedule, ok := s.lookUp(keyOf(row)); ok {
			schedules[keyOf(row)] = schedule
		} else if _, defined := s.tasks.Get(row.Name); !defined && Kind(row.Kind) != Job {
			others = append(others, row.Name)
		}
	}
	stored, err := catalog.Read(ctx, s.node.DB.Queries, others...)
	for _, row := range rows {
		settings := stored[row.Name].Schedule
		if settings == nil {
			continue
		}
		schedule := Schedule{
			Kind: Task, Name: row.Name, Location: s.location,
			Expect: settings.Expect, Grace: settings.Grace, CatchUp: CatchUp(settings.CatchUp), Retries: settings.Retries,
		}
		if schedule.key() == keyOf(row) {
			schedules[keyOf(row)] = schedule.withTiming(row.Timing)
		}
	}
	return schedules, err
}

// Find is Get for the schedules of all nodes' tasks, a stopped one's too. Without one it gives ErrNotFound.
func (s *Scheduler) Find(ctx context.Context, kind Kind, name string) (Schedule, error) {
	if schedule, ok := s.Get(kind, name); ok {
		return schedule, nil
	}
	rows, err := s.node.DB.ListSchedules(ctx)
	if err != nil {
		return Schedule{}, fmt.Errorf("list schedules: %w", err)
	}
	schedules, err := s.schedulesOf(ctx, rows)
	if err != nil {
		return Schedule{}, err
	}
	for _, schedule := range schedules {
		if schedule.Kind == kind && schedule.Name == strings.ToLower(name) {
			return schedule, nil
		}
	}
	return Schedule{}, notFound(kind, name)
}

func notFound(kind Kind, name string) error {
	return fmt.Errorf("%w: %.20s %.200q", ErrNotFound, kind, name)
}

// firesHere is false for a schedule that this node only watches.
func (s *Scheduler) firesHere(e entry) bool {
	return !e.Expect && (e.Kind == Job || s.tasks.RunsHere(e.Name))
}

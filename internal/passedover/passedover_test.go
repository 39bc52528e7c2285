package passedover_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestDaysPassedOverAreLeftUntilAPersonResumesThem(t *testing.T) {
	stops := map[string]func(ctx context.Context, n *runnertest.Node, name string, stopped bool) error{
		"paused": func(ctx context.Context, n *runnertest.Node, name string, stopped bool) error {
			return n.Tasks.SetPaused(ctx, name, stopped)
		},
		"disabled": func(ctx context.Context, n *runnertest.Node, name string, stopped bool) error {
			return n.Schedules.SetEnabled(ctx, schedule.Task, name, !stopped)
		},
	}
	for how, stop := range stops {
		t.Run(how, func(t *testing.T) {
			runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
				ctx := t.Context()
				var paid []string
				pay := action.Func(func(_ context.Context, in action.Input) error {
					paid = append(paid, in.Date)
					return nil
				})
				n.Define(
					task.Task{Name: "pay", Action: pay, OncePerDate: task.OnceSuccess, Dates: task.Yesterday},
					task.Task{Name: "undated", Action: runnertest.Nothing})
				spec, err := schedule.Parse("30 3 * * *")
				n.Must(err)
				for _, name := range []string{"pay", "undated"} {
					n.Must(n.Schedules.Define(ctx, schedule.Schedule{Kind: schedule.Task, Name: name, Spec: spec}))
					n.Must(stop(ctx, n, name, true))
				}
				nights := func(count int) {
					n.Clock.Advance(time.Duration(count) * 24 * time.Hour)
					_, err := n.Tick(ctx, 1)
					n.Must(err)
				}
				wantLeft := func(days string) int64 {
					t.Helper()
					left, err := n.Tasks.Backfills(ctx)
					n.Must(err)
					if len(left) != 1 || !left[0].PassedOver || left[0].Running || fmt.Sprint(left[0].Left) != days {
						t.Fatalf("left: %+v, want %s", left, days)
					}
					return left[0].ID
				}

				n.Request(task.Request{Task: "pay", Trigger: task.CLI, Date: "2026-03-03"})
				nights(1)
				wantLeft("[2026-03-02]")
				nights(3)
				n.Must(stop(ctx, n, "pay", false))
				nights(1)
				ticket, err := n.Tasks.Resume(ctx, wantLeft("[2026-03-02 2026-03-04 2026-03-05]"), "ann")
				n.Must(err)
				n.Wait(ticket)

				if got := fmt.Sprint(paid); got != "[2026-03-03 2026-03-06 2026-03-02 2026-03-04 2026-03-05]" {
					t.Errorf("paid %s", got)
				}
				if left, err := n.Tasks.Backfills(ctx); err != nil || len(left) > 0 {
					t.Errorf("still left: %+v, %v", left, err)
				}
			})
		})
	}
}

package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/catalog"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// requestInterval is how soon a serving node sees a trigger that was stored for it.
const requestInterval = 500 * time.Millisecond

// Publish stores the settings of this node's tasks, for every node to show and watch, and retires the
// tasks that its Origin no longer has. Serve and Tick call it, and Serve stores a later change within five seconds.
func (r *Runner) Publish(ctx context.Context) error { return r.publisher.Publish(ctx) }

// origin tells this installation from the others on the database, across its restarts.
func (o Options) origin() string {
	host, _ := os.Hostname()
	program, _ := os.Executable()
	origin := host + ":" + cmp.Or(o.Origin, program)
	if len(o.Labels) > 0 {
		origin += " (" + strings.Join(o.Labels, ", ") + ")"
	}
	return origin
}

// keepPublished tells the other nodes what this one has, for as long as it serves.
func (r *Runner) keepPublished(ctx context.Context) {
	r.publisher.StartServing()
	// After an error the first round tries again, and reports it.
	_ = r.publisher.Keep(ctx)
	r.node.Every(ctx, r.node.BeatInterval(), "storing the tasks' settings", r.publisher.Keep)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	// After an error the others wait for this node only until it has signed off.
	_ = r.publisher.StopServing(ctx)
}

func (r *Runner) serveRequests(ctx context.Context) {
	r.node.Every(ctx, requestInterval, "starting stored triggers", func(ctx context.Context) error {
		_, err := r.Tasks.StartWaiting(ctx)
		return err
	})
}

// runRequests runs the stored triggers that can start on this node, and counts them.
func (r *Runner) runRequests(ctx context.Context) (started int, err error) {
	for {
		tickets, err := r.Tasks.StartWaiting(ctx)
		for _, ticket := range tickets {
			_, waitErr := ticket.Wait(ctx)
			err = cmp.Or(err, waitErr)
		}
		started += len(tickets)
		if err != nil || len(tickets) == 0 {
			return started, err
		}
	}
}

func (r *Runner) listSettings() []catalog.Task {
	var all []catalog.Task
	for _, t := range r.Tasks.All() {
		settings := r.settingsOf(t)
		if s, ok := r.Schedules.Get(schedule.Task, t.Name); ok {
			settings.Schedule = &catalog.Schedule{Expect: s.Expect, Grace: s.Grace, CatchUp: string(s.CatchUp), Retries: s.Retries}
		}
		all = append(all, settings)
	}
	return all
}

func (r *Runner) settingsOf(t task.Task) catalog.Task {
	scrub := r.node.Secrets.Scrub
	settings := catalog.Task{
		Name: t.Name, Description: scrub(t.Description), RunsOn: t.RunsOn, Service: t.Service,
		Params: map[string]catalog.Param{}, Timeout: t.Timeout, Zone: t.Location.String(), Lock: t.Lock,
		Guard: t.AtMostOncePer, OncePerDate: string(t.OncePerDate), Dates: string(t.Dates), After: t.After,
		AlertAfter: t.AlertAfter, MaxBatches: t.MaxBatches, TimeBudget: t.TimeBudget,
	}
	if described, ok := t.Action.(fmt.Stringer); ok {
		settings.Action = scrub(described.String())
	}
	for name, param := range t.Params {
		stored := catalog.Param{Default: scrub(param.Default)}
		// A masked default would not match. The node that runs the task checks the pattern again.
		if param.Pattern != nil && stored.Default == param.Default {
			stored.Pattern = param.Pattern.String()
		}
		settings.Params[name] = stored
	}
	if items := t.Items; items != nil {
		settings.Items = &catalog.Items{
			Batch: items.Batch, Concurrency: items.Concurrency, Timeout: items.Timeout,
			Backoff: items.Backoff, ExhaustedAfter: items.ExhaustedAfter, Link: scrub(items.Link),
		}
	}
	return settings
}

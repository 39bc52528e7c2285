package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/catalog"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/action"
)

// ErrStillDefined refuses to forget a task that a serving node has.
var ErrStillDefined = errors.New("the task is still defined")

// elsewhere stands for the action of a task that only other nodes define.
type elsewhere struct{ description, origin string }

func (e elsewhere) String() string { return cmp.Or(e.description, "A Go function") }

func (e elsewhere) Do(context.Context, action.Input) action.Outcome {
	return action.Outcome{Status: action.Failed, Code: action.CodeError, Message: "only " + e.origin + " defines this action"}
}

// Origin is the host and the file of a task that this process does not define, and otherwise empty.
func (t Task) Origin() string {
	stored, _ := t.Action.(elsewhere)
	return stored.origin
}

// RunsHere reports whether this process defines a task, and has the label that it asks for.
func (s *Set) RunsHere(name string) bool {
	t, ok := s.Get(name)
	return ok && s.runsHere(t)
}

func (s *Set) runsHere(t Task) bool { return t.Origin() == "" && s.node.MayRun(t.RunsOn) }

// Find is Get for the tasks of all nodes, a stopped one's too. One that this process
// does not define has its stored settings, and an Action that only describes itself.
func (s *Set) Find(ctx context.Context, name string) (Task, error) {
	if t, ok := s.Get(name); ok {
		return t, nil
	}
	return s.findStored(ctx, name)
}

func (s *Set) findStored(ctx context.Context, name string) (Task, error) {
	lower := strings.ToLower(name)
	if naming.Check(lower) != nil {
		return Task{}, unknownTask(name)
	}
	stored, err := catalog.Read(ctx, s.node.DB.Queries, lower)
	if err != nil {
		return Task{}, err
	}
	if settings, ok := stored[lower]; ok {
		return s.taskOf(settings), nil
	}
	return Task{}, unknownTask(name)
}

// Known is All for the tasks of all nodes, as Find gives them.
func (s *Set) Known(ctx context.Context) ([]Task, error) {
	names, err := catalog.Names(ctx, s.node.DB.Queries)
	if err != nil {
		return nil, err
	}
	tasks := s.All()
	defined := map[string]bool{}
	for _, t := range tasks {
		defined[t.Name] = true
	}
	others := slices.DeleteFunc(names, func(name string) bool { return defined[name] })
	stored, err := catalog.Read(ctx, s.node.DB.Queries, others...)
	if err != nil {
		return nil, err
	}
	for _, settings := range stored {
		tasks = append(tasks, s.taskOf(settings))
	}
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Compare(a.Name, b.Name) })
	return tasks, nil
}

func (s *Set) taskOf(settings catalog.Task) Task {
	t := Task{
		Name: settings.Name, Description: settings.Description, Action: elsewhere{settings.Action, settings.Origin},
		RunsOn: settings.RunsOn, Service: settings.Service, Params: map[string]Param{},
		Timeout: settings.Timeout, Location: s.location, Lock: settings.Lock, AtMostOncePer: settings.Guard,
		OncePerDate: Once(settings.OncePerDate), Dates: Span(settings.Dates), After: settings.After,
		AlertAfter: settings.AlertAfter, MaxBatches: settings.MaxBatches, TimeBudget: settings.TimeBudget,
	}
	if zone, err := time.LoadLocation(settings.Zone); err == nil {
		t.Location = zone
	}
	for name, stored := range settings.Params {
		param := Param{Default: stored.Default}
		if pattern, err := regexp.Compile(stored.Pattern); err == nil && stored.Pattern != "" {
			param.Pattern = pattern
		}
		t.Params[name] = param
	}
	if items := settings.Items; items != nil {
		t.Items = &Items{
			Batch: items.Batch, Concurrency: items.Concurrency, Timeout: items.Timeout,
			Backoff: items.Backoff, ExhaustedAfter: items.ExhaustedAfter, Link: items.Link,
		}
	}
	return t
}

// Nodes returns, by task, the names of the serving nodes that can run it now.
func (s *Set) Nodes(ctx context.Context) (map[string][]string, error) {
	servers, err := catalog.Servers(ctx, s.node.DB.Queries, s.node.DB.Now())
	nodes := map[string][]string{}
	for _, server := range servers {
		for _, name := range server.Runs {
			nodes[name] = append(nodes[name], server.Name)
		}
	}
	return nodes, err
}

// Forget retires a task that no serving node has: it is no longer shown or watched, and its waiting
// triggers are dropped. Its history and dates stay, and it returns when a node serves or ticks with it.
func (s *Set) Forget(ctx context.Context, name string) error {
	lower := strings.ToLower(name)
	if naming.Check(lower) != nil {
		return unknownTask(name)
	}
	return s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockTask(ctx, lower); err != nil {
			return err
		}
		servers, err := catalog.Servers(ctx, tx.Queries, tx.Now)
		if err != nil {
			return err
		}
		if server, ok := catalog.Defining(servers, lower); ok {
			return fmt.Errorf("%w: %s serves it from %s; remove it there and reload first",
				ErrStillDefined, server.Name, server.Origin)
		}
		found, err := tx.DeleteTaskSettings(ctx, lower)
		if err != nil {
			return err
		}
		if found == 0 {
			return unknownTask(name)
		}
		if err := chain.Unlink(ctx, tx, lower); err != nil {
			return err
		}
		dropped := db.EndWaitingRequestsOfTaskParams{Task: lower, EndedAt: &tx.Now, Fault: "the task was forgotten"}
		if err := tx.EndWaitingRequestsOfTask(ctx, dropped); err != nil {
			return err
		}
		return tx.ClearTaskMissed(ctx, db.ClearTaskMissedParams{Name: lower, WatchedSince: tx.Now})
	})
}

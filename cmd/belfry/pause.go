package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/runner/task"
)

const aboutPausedNames = "\n\nIf two of them share a name, write task:NAME, job:NAME or service:NAME."

// pausable is a task, a job type or a service.
type pausable struct {
	kind pause.Kind
	name string
}

func (p pausable) String() string { return string(p.kind) + ":" + p.name }

var kindWords = map[pause.Kind]string{pause.Task: "task", pause.Job: "job type", pause.Service: "service"}

func (p pausable) words() string { return "The " + kindWords[p.kind] + " " + p.name }

func pausables(c *config.Config, tasks []task.Task) (all []pausable) {
	for _, t := range tasks {
		all = append(all, pausable{pause.Task, t.Name})
	}
	for _, t := range c.Jobs {
		all = append(all, pausable{pause.Job, t.Name})
	}
	for _, s := range c.Services {
		all = append(all, pausable{pause.Service, s.Name})
	}
	return all
}

// findPausable also finds what only another node has.
func (o operator) findPausable(ctx context.Context, typed string) (pausable, error) {
	tasks, err := o.Tasks.Known(ctx)
	if err != nil {
		return pausable{}, err
	}
	types, err := o.Jobs.Stats(ctx)
	if err != nil {
		return pausable{}, err
	}
	services, err := o.Services.Statuses(ctx)
	if err != nil {
		return pausable{}, err
	}
	all := pausables(o.config, tasks)
	addIfNew := func(p pausable) {
		if !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	for _, t := range types {
		addIfNew(pausable{pause.Job, t.Type})
	}
	for _, s := range services {
		addIfNew(pausable{pause.Service, s.Name})
	}
	return choosePausable(all, typed)
}

// choosePausable reads NAME or KIND:NAME, in any letter case.
func choosePausable(all []pausable, typed string) (pausable, error) {
	lower := strings.ToLower(typed)
	found := slices.DeleteFunc(slices.Clone(all), func(p pausable) bool { return p.name != lower && p.String() != lower })
	switch len(found) {
	case 0:
		return pausable{}, badUse("there is no task, job type or service %.200q", typed)
	case 1:
		return found[0], nil
	}
	choices := make([]string, len(found))
	for i, p := range found {
		choices[i] = p.String()
	}
	return pausable{}, badUse("more than one thing is called %s; write %s", lower, strings.Join(choices, " or "))
}

var completePausable = firstArgument(func(c *config.Config) (names []string) {
	all := pausables(c, c.Tasks)
	for _, p := range all {
		if _, err := choosePausable(all, p.name); err != nil {
			names = append(names, p.String())
		} else {
			names = append(names, p.name)
		}
	}
	return names
})

func pauseCommand() *cobra.Command {
	var length durationFlag
	cmd := &cobra.Command{
		Use:               "pause NAME",
		Short:             "Pause a task, a job type or a service",
		Long:              "Pause a task, a job type or a service on every node. What is running goes on." + aboutPausedNames,
		Example:           "  belfry pause job:erp.order.send --for 2h",
		Args:              needs("the name of a task, a job type or a service"),
		ValidArgsFunction: completePausable,
		RunE: operating(func(ctx context.Context, o operator, args []string) error {
			p, err := o.findPausable(ctx, args[0])
			if err != nil {
				return err
			}
			until := "it is resumed"
			if length.length == 0 {
				err = o.setPaused(ctx, p, true)
			} else {
				until = o.localTime(o.now().Add(length.length))
				err = o.changes.PauseFor(ctx, o.by, p.kind, p.name, length.length)
			}
			if err != nil {
				return err
			}
			fmt.Printf("%s is paused until %s.\n", p.words(), until)
			return nil
		}),
	}
	cmd.Flags().Var(&length, "for", "resume by itself after this `duration`")
	return cmd
}

func resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "resume NAME",
		Short:             "Resume a task, a job type or a service",
		Long:              "Resume a task, a job type or a service, if it is paused." + aboutPausedNames,
		Args:              needs("the name of a task, a job type or a service"),
		ValidArgsFunction: completePausable,
		RunE: operating(func(ctx context.Context, o operator, args []string) error {
			p, err := o.findPausable(ctx, args[0])
			if err != nil {
				return err
			}
			if err := o.setPaused(ctx, p, false); err != nil {
				return err
			}
			fmt.Printf("%s is no longer paused.\n", p.words())
			if p.kind != pause.Task {
				return nil
			}
			return o.printDaysLeft(ctx, p.name)
		}),
	}
}

// printDaysLeft names the days that a task has passed over, or that a backfill has left.
func (o operator) printDaysLeft(ctx context.Context, name string) error {
	backfills, err := o.Tasks.Backfills(ctx)
	if err != nil {
		return err
	}
	var days []string
	for _, b := range backfills {
		if b.Task == name && !b.Running {
			days = append(days, b.Left...)
		}
	}
	slices.Sort(days)
	printSection("These days are left. Run them with Resume on the task's page, or `belfry backfill`:", slices.Compact(days))
	return nil
}

func (o operator) setPaused(ctx context.Context, p pausable, paused bool) error {
	switch p.kind {
	case pause.Job:
		return o.changes.SetTypePaused(ctx, o.by, p.name, paused)
	case pause.Service:
		_, err := o.changes.SetServicePaused(ctx, o.by, p.name, paused)
		return err
	default:
		return o.changes.SetTaskPaused(ctx, o.by, p.name, paused)
	}
}

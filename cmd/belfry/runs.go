package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

var runStatuses = []string{
	string(task.Running), string(task.OK), string(task.Skipped), string(task.Failed), string(task.Cancelled),
}

func runTriggers() (names []string) {
	for _, trigger := range views.Triggers {
		names = append(names, string(trigger))
	}
	return names
}

func runsCommand() *cobra.Command {
	var (
		filter             task.Filter
		date, since, until string
		asJSON             bool
	)
	cmd := &cobra.Command{
		Use:               "runs [TASK]",
		Short:             "List the latest runs",
		Long:              "List the latest runs, of one task or of all, newest first.",
		Example:           "  belfry runs shop.feed --status error\n  belfry runs --since 12h --trigger schedule",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeTask,
		RunE: operating(func(ctx context.Context, o operator, args []string) error {
			if filter.Limit < 1 {
				return badUse("--limit must be 1 or more")
			}
			if filter.Status != "" && !slices.Contains(runStatuses, string(filter.Status)) {
				return badUse("--status is one of %s", strings.Join(runStatuses, ", "))
			}
			filter.Trigger = task.Trigger(strings.ToLower(string(filter.Trigger)))
			if filter.Trigger != "" && !slices.Contains(views.Triggers, filter.Trigger) {
				return badUse("--trigger is one of %s", strings.Join(runTriggers(), ", "))
			}
			filter, err := listing.New(o.Runner).WithTimes(filter, date, since, until)
			if err != nil {
				return badUse("--%v", err)
			}
			if len(args) > 0 {
				filter.Task = strings.ToLower(args[0])
				if err := o.checkKnownTask(ctx, filter.Task); err != nil {
					return err
				}
			}
			runs, err := o.listRuns(ctx, filter)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(runs)
			}
			o.printRuns(runs)
			return nil
		}),
	}
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 20, "list at most `N` runs")
	cmd.Flags().StringVar((*string)(&filter.Status), "status", "", "list only the runs with this `status`")
	completeFlag(cmd, "status", oneOf(runStatuses...))
	cmd.Flags().StringVar((*string)(&filter.Trigger), "trigger", "", "list only the runs with this `trigger`")
	completeFlag(cmd, "trigger", oneOf(runTriggers()...))
	cmd.Flags().StringVar(&date, "date", "", "list only the runs for this business `date`")
	cmd.Flags().StringVar(&since, "since", "", "list only the runs that started at or after this `time`, day or age")
	cmd.Flags().StringVar(&until, "until", "", "list only the runs that started before this `time`, or by the end of this day")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array of runs, as the API has them")
	return cmd
}

// checkKnownTask also accepts a task that has left the file and still has a history.
func (o operator) checkKnownTask(ctx context.Context, name string) error {
	if _, err := o.Tasks.Find(ctx, name); !errors.Is(err, task.ErrUnknown) {
		return err
	}
	runs, err := o.Runs.List(ctx, task.Filter{Task: name, Limit: 1})
	if err == nil && (len(runs) == 0 || name == "") {
		return badUse("%w: %.200q", task.ErrUnknown, name)
	}
	return err
}

// listRuns masks the secrets in params.
func (o operator) listRuns(ctx context.Context, filter task.Filter) ([]task.Run, error) {
	runs, err := o.Runs.List(ctx, filter)
	lists := listing.New(o.Runner)
	for i, run := range runs {
		runs[i] = lists.MaskParams(run)
	}
	return runs, err
}

func (o operator) printRuns(runs []task.Run) {
	if len(runs) == 0 {
		fmt.Println("There are no such runs.")
		return
	}
	rows := table{{"RUN", "TASK", "DATE", "TRIGGER", "STARTED", "TOOK", "STATUS", "OUTCOME"}}
	for _, run := range runs {
		took := ""
		if run.EndedAt != nil && run.Status != task.Skipped {
			took = run.EndedAt.Sub(run.StartedAt).Round(time.Millisecond).String()
		}
		rows = append(rows, []string{
			fmt.Sprint(run.ID), run.Task, run.Date, string(run.Trigger), o.localTime(run.StartedAt),
			took, string(run.Status), outcomeWords(run),
		})
	}
	rows.print()
}

// outcomeWords is a run's reason or code, and its message.
func outcomeWords(run task.Run) string {
	code := run.Code
	if code == string(run.Status) {
		code = "" // the status is shown already
	}
	parts := slices.DeleteFunc([]string{run.Reason, code, run.Message}, func(part string) bool { return part == "" })
	words := strings.Join(parts, ": ")
	if run.Count > 1 {
		words += fmt.Sprintf(" (%d times)", run.Count)
	}
	return words
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/task"
)

const followInterval = 250 * time.Millisecond

func logsCommand() *cobra.Command {
	var follow, asJSON bool
	cmd := &cobra.Command{
		Use:   "logs RUN-OR-TASK",
		Short: "Print a run's output",
		Long: "Print the output of the run with this number, or of a task's latest run that was not skipped.\n\n" +
			"The output goes to stdout, and a line on how the run stands to stderr. The exit code is 0 however the run ended.",
		Example:           "  belfry logs shop.feed -f",
		Args:              needs("the number of a run, or the name of a task"),
		ValidArgsFunction: completeTask,
		RunE: operating(func(ctx context.Context, o operator, args []string) error {
			id, err := o.findRun(ctx, args[0])
			if err != nil {
				return err
			}
			var printer outputPrinter
			show := printer.print
			if asJSON {
				show = func(runOutput) {}
			}
			last, err := o.readOutput(ctx, id, follow, show)
			switch {
			case ctx.Err() != nil:
				return nil // Ctrl-C is how a person stops following
			case errors.Is(err, task.ErrRunNotFound):
				return badUse("%w: %d", err, id)
			case err != nil:
				return err
			case asJSON:
				return printJSON(last)
			}
			fmt.Fprintf(os.Stderr, "run %d of %s: %s\n", last.ID, last.Task, endingWords(last.Run))
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run ends")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the run as JSON, with its `output`")
	return cmd
}

type runOutput struct {
	task.Run
	Output string `json:"output"`
}

// findRun takes a number for a run, unless a task has that name.
func (o operator) findRun(ctx context.Context, typed string) (int64, error) {
	name := strings.ToLower(typed)
	_, isTask := o.Tasks.Get(name)
	if id, err := strconv.ParseInt(strings.TrimPrefix(name, "#"), 10, 64); err == nil && !isTask {
		return id, nil
	}
	if err := o.checkKnownTask(ctx, name); err != nil {
		return 0, err
	}
	ids := []int64{}
	for _, status := range []task.Status{task.Running, task.OK, task.Failed, task.Cancelled} {
		runs, err := o.Runs.List(ctx, task.Filter{Task: name, Status: status, Limit: 1})
		if err != nil {
			return 0, err
		}
		if len(runs) > 0 {
			ids = append(ids, runs[0].ID)
		}
	}
	if len(ids) == 0 {
		return 0, fmt.Errorf("%s has not run yet, or only been skipped", name)
	}
	return slices.Max(ids), nil
}

// readOutput passes a run to show, again and again until its end if follow is set, and returns it as it last stood.
func (o operator) readOutput(ctx context.Context, id int64, follow bool, show func(runOutput)) (runOutput, error) {
	n := node.Of(o.Runner)
	for upkeepAt := time.Now(); ; {
		// The run comes first: its last output is stored before its end.
		run, err := o.Runs.Get(ctx, id)
		if err != nil {
			return runOutput{}, err
		}
		output, err := o.Runs.Output(ctx, id)
		if err != nil {
			return runOutput{}, err
		}
		current := runOutput{Run: listing.New(o.Runner).MaskParams(run), Output: output}
		if !follow || run.Status != task.Running {
			show(current)
			return current, nil
		}
		// A line that is not finished may still be overwritten, or turn out to hold a secret.
		current.Output = output[:strings.LastIndexByte(output, '\n')+1]
		show(current)
		// Where no server runs, nobody else would end the run of a dead node.
		if time.Since(upkeepAt) > n.BeatInterval() {
			upkeepAt = time.Now()
			if err := o.Upkeep(ctx); err != nil {
				return current, err
			}
		}
		select {
		case <-ctx.Done():
			return current, ctx.Err()
		case <-time.After(followInterval):
		}
	}
}

// outputPrinter prints what is new in a run's output.
type outputPrinter struct{ printed string }

func (p *outputPrinter) print(run runOutput) {
	fmt.Print(addedOutput(p.printed, run.Output))
	p.printed = run.Output
}

// addedOutput is what follows earlier in later. Long output is stored without its middle,
// so the end of earlier may have moved, or be gone.
func addedOutput(earlier, later string) string {
	if added, ok := strings.CutPrefix(later, earlier); ok {
		return added
	}
	const endLength = 1024
	end := earlier[max(len(earlier)-endLength, 0):]
	if i := strings.LastIndex(later, end); i >= 0 {
		return later[i+len(end):]
	}
	same := 0
	for same < min(len(earlier), len(later)) && earlier[same] == later[same] {
		same++
	}
	return later[strings.LastIndexByte(later[:same], '\n')+1:]
}

// endingWords is a run's status, unless its outcome starts with that, and its outcome.
func endingWords(run task.Run) string {
	outcome := outcomeWords(run)
	if strings.HasPrefix(outcome, string(run.Status)+" ") {
		return outcome
	}
	return strings.TrimSuffix(string(run.Status)+": "+outcome, ": ")
}

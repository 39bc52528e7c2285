package runner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

// A task is defined once, and can then be started by a schedule, the dashboard, a URL or Go code.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "belfry")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	r, err := runner.Open(ctx, runner.Options{Database: "sqlite:" + filepath.Join(dir, "app.db")})
	if err != nil {
		panic(err)
	}
	defer r.Close()

	err = r.Tasks.Define(ctx, task.Task{
		Name:          "logs.clean",
		Params:        map[string]task.Param{"days": {Default: "30"}},
		AtMostOncePer: 20 * time.Hour,
		Action: action.Func(func(_ context.Context, in action.Input) error {
			fmt.Println("deleting logs older than", in.Params["days"], "days")
			return nil
		}),
	})
	if err != nil {
		panic(err)
	}

	for range 2 {
		// The error says that there was no run. How a run ended is in its Status.
		run, err := r.Tasks.Run(ctx, task.Request{Task: "logs.clean", Params: map[string]string{"days": "7"}})
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s %q\n", run.Status, run.Reason)
	}
	// Output:
	// deleting logs older than 7 days
	// ok ""
	// skipped "ran_recently"
}

package lock_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/task"
)

// A button of the host's own and a task take the same lock, so each keeps the other out.
func ExampleKeeper_Acquire() {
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

	button := func(work func(context.Context) error) error {
		l, err := r.Locks.Acquire(ctx, lock.Request{Name: "feeds", Holder: "the admin's button"})
		if held, ok := errors.AsType[*lock.HeldError](err); ok {
			fmt.Println("button: wait for", held.Task)
			return nil
		}
		if err != nil {
			return err
		}
		// The lock's context ends if the lock is lost.
		return errors.Join(work(l.Context()), l.Release(ctx))
	}
	cron := func(ctx context.Context) error {
		run, err := r.Tasks.Run(ctx, task.Request{Task: "feed.build"})
		fmt.Printf("task: %s %q\n", run.Status, run.Reason)
		return err
	}
	err = r.Tasks.Define(ctx, task.Task{
		Name: "feed.build",
		Lock: "feeds",
		Action: action.Func(func(context.Context, action.Input) error {
			// Somebody presses the button while the task runs.
			return button(func(context.Context) error { return errors.New("both have the lock") })
		}),
	})
	if err != nil {
		panic(err)
	}

	// The task is started while the button works, and again after it.
	if err := errors.Join(button(cron), cron(ctx)); err != nil {
		panic(err)
	}
	// Output:
	// task: skipped "already_running"
	// button: wait for feed.build
	// task: ok ""
}

package task_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

// Two orders fail and are parked. The next run is filled from the orders behind them.
func ExampleItems() {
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

	unsent := []string{"1", "2", "3", "4", "5"}
	err = r.Tasks.Define(ctx, task.Task{
		Name: "order.send",
		Items: &task.Items{
			Batch: 3,
			// For rows in a database there is task.SelectSQL.
			Select: func(_ context.Context, s task.Selection) iter.Seq2[task.Item, error] {
				ids := slices.Clone(unsent[:min(s.Limit, len(unsent))])
				return func(yield func(task.Item, error) bool) {
					for _, id := range ids {
						if !yield(task.Item{ID: id}, nil) {
							return
						}
					}
				}
			},
		},
		Action: action.Func(func(_ context.Context, in action.Input) error {
			switch in.ItemID {
			case "1":
				return action.Permanent(errors.New("no such customer"))
			case "2":
				return errors.New("the ERP is busy")
			}
			// An item that is done must leave the selection.
			unsent = slices.DeleteFunc(unsent, func(id string) bool { return id == in.ItemID })
			return nil
		}),
	})
	if err != nil {
		panic(err)
	}

	for range 2 {
		run, err := r.Tasks.Run(ctx, task.Request{Task: "order.send"})
		if err != nil {
			panic(err)
		}
		fmt.Println(run.Status, "with", run.FailedItems, "failed; unsent:", unsent)
	}
	parked, err := r.Failures.List(ctx, failure.Filter{Queue: "order.send"}, 0, 10)
	if err != nil {
		panic(err)
	}
	for _, item := range parked {
		fmt.Printf("order %s is %s: %s\n", item.ItemID, item.State, item.LastError)
	}
	// Output:
	// ok with 2 failed; unsent: [1 2 4 5]
	// ok with 0 failed; unsent: [1 2]
	// order 2 is waiting: the ERP is busy
	// order 1 is permanent: no such customer
}

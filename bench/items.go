package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

const itemBatch = 10

// itemRun times a batch of healthy rows that lie behind the parked ones.
func itemRun(ctx context.Context, s settings, e engine) (float64, error) {
	return withItemTask(ctx, s, e, s.size(10), func(few side) (float64, error) {
		return withItemTask(ctx, s, e, s.size(100), func(many side) (float64, error) {
			return s.compare(ctx, "ms", many, few)
		})
	})
}

func withItemTask(ctx context.Context, s settings, e engine, thousands int, use func(side) (float64, error)) (_ float64, err error) {
	shop, err := openShop(ctx, s, e)
	if err != nil {
		return 0, err
	}
	defer shop.close(&err)
	if err := shop.fillParked(ctx, thousands); err != nil {
		return 0, err
	}
	parked := thousands * seed
	err = shop.exec(ctx,
		"CREATE TABLE orders (id INTEGER PRIMARY KEY, email VARCHAR(100))",
		"INSERT INTO orders SELECT id - 1, 'customer@example.com' FROM belfry_failures WHERE id > 1",
		fmt.Sprintf("INSERT INTO orders SELECT id + %d, email FROM orders WHERE id <= %d", parked, itemBatch))
	if err != nil {
		return 0, err
	}
	orders, err := source.Open("shop", shop.address)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, orders.Close()) }()
	err = shop.Tasks.Define(ctx, task.Task{Name: mainQueue, Action: doNothing, Items: &task.Items{
		Batch: itemBatch, Select: task.SelectSQL(orders, "SELECT id, email FROM orders ORDER BY id LIMIT :limit"),
	}})
	if err != nil {
		return 0, err
	}
	want := fmt.Sprintf(`{"status":"ok","processed":%d,"failed":0,"parked":%d}`, itemBatch, parked)
	return use(repeating(fmt.Sprint(e.name, "_behind_", parked), 5, func(ctx context.Context) error {
		run, err := shop.Tasks.Run(ctx, task.Request{Task: mainQueue})
		if err == nil && string(run.Result) != want {
			err = fmt.Errorf("the run gave %s %s, want %s", run.Message, run.Result, want)
		}
		return err
	}))
}

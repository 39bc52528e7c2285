package job_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	_ "modernc.org/sqlite"
)

// A job commits or rolls back with the payment that caused it.
func ExampleQueue_EnqueueTx() {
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

	// The application's own connection to the same database.
	app, err := sql.Open("sqlite", filepath.Join(dir, "app.db")+"?_pragma=busy_timeout(10000)&_txlock=immediate")
	if err != nil {
		panic(err)
	}
	defer app.Close()
	if _, err := app.ExecContext(ctx, "CREATE TABLE payments (order_id INTEGER, cents INTEGER CHECK (cents > 0))"); err != nil {
		panic(err)
	}

	worked := make(chan json.RawMessage, 2)
	err = r.Jobs.Define(ctx, job.Type{
		Name: "receipt.send",
		Action: action.Func(func(_ context.Context, in action.Input) error {
			worked <- in.Payload
			return nil
		}),
	})
	if err != nil {
		panic(err)
	}

	pay := func(order, cents int) error {
		tx, err := app.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		receipt := job.Request{Type: "receipt.send", Payload: fmt.Appendf(nil, `{"order":%d}`, order)}
		if err := r.Jobs.EnqueueTx(ctx, tx, receipt); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, "INSERT INTO payments VALUES (?, ?)", order, cents); err != nil {
			return err
		}
		return tx.Commit()
	}
	fmt.Println("order 7 is paid:", pay(7, -100) == nil)
	fmt.Println("order 8 is paid:", pay(8, 2400) == nil)

	serving, stop := context.WithCancel(ctx)
	var server sync.WaitGroup
	server.Go(func() { _ = r.Serve(serving) })
	fmt.Printf("receipt for %s\n", <-worked)
	stop()
	server.Wait()

	count, err := r.Jobs.Count(ctx, job.Filter{Type: "receipt.send"})
	if err != nil {
		panic(err)
	}
	fmt.Println("jobs:", count)
	// Output:
	// order 7 is paid: false
	// order 8 is paid: true
	// receipt for {"order":8}
	// jobs: 1
}

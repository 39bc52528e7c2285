package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	_ "modernc.org/sqlite"
)

// The settings of River's own benchmark, river bench. Its defaults are far slower.
const (
	riverFetchCooldown     = 2 * time.Millisecond
	riverFetchPollInterval = 20 * time.Millisecond
)

func openRiverOnPostgres(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	config.MaxConns = 16 // as many as Belfry has
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	closePool := func() error { pool.Close(); return nil }
	// River is spared a plan made for an empty table, and a vacuum or checkpoint caused by the filling.
	return openRiver(ctx, riverpgxv5.New(pool), closePool, workers, ran, "VACUUM ANALYZE river_job", "CHECKPOINT")
}

func openRiverOnSQLite(ctx context.Context, address string, workers int, ran *tally) (queue, error) {
	file := url.URL{Path: strings.TrimPrefix(address, "sqlite:")}
	// The driver and the durability are Belfry's.
	pool, err := sql.Open("sqlite", "file:"+file.EscapedPath()+
		"?_txlock=immediate&_pragma=busy_timeout(15000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1) // as riversqlite advises
	return openRiver(ctx, riversqlite.New(pool), pool.Close, workers, ran, "PRAGMA wal_checkpoint(TRUNCATE)")
}

type riverQueue[Tx any] struct {
	client    *river.Client[Tx]
	executor  riverdriver.Executor
	closePool func() error
	settling  []string
	ran       *tally
	stopping  sync.WaitGroup
	stopErr   error
}

func openRiver[Tx any](
	ctx context.Context, driver riverdriver.Driver[Tx], closePool func() error, workers int, ran *tally, settling ...string,
) (queue, error) {
	migrator, err := rivermigrate.New(driver, nil)
	if err != nil {
		return nil, errors.Join(err, closePool())
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, errors.Join(err, closePool())
	}
	handlers := river.NewWorkers()
	river.AddWorker(handlers, river.WorkFunc(func(_ context.Context, job *river.Job[payload]) error {
		ran.add(job.Args)
		return nil
	}))
	client, err := river.NewClient(driver, &river.Config{
		FetchCooldown:     riverFetchCooldown,
		FetchPollInterval: riverFetchPollInterval,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		Workers:           handlers,
	})
	if err != nil {
		return nil, errors.Join(err, closePool())
	}
	return &riverQueue[Tx]{client: client, executor: driver.GetExecutor(), closePool: closePool, settling: settling, ran: ran}, nil
}

// Kind is the job type, for both products.
func (payload) Kind() string { return mainType }

func (q *riverQueue[Tx]) enqueue(ctx context.Context, payloads []payload) error {
	jobs := make([]river.InsertManyParams, len(payloads))
	for i, p := range payloads {
		jobs[i].Args = p
	}
	_, err := q.client.InsertMany(ctx, jobs)
	return err
}

func (q *riverQueue[Tx]) settle(ctx context.Context) error {
	for _, statement := range q.settling {
		if err := q.executor.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// work counts events, as river bench does: River sends one after it has committed the outcome.
func (q *riverQueue[Tx]) work(ctx context.Context) error {
	// A full channel would drop events.
	events, unsubscribe := q.client.SubscribeConfig(&river.SubscribeConfig{
		ChanSize: q.ran.jobs(), Kinds: []river.EventKind{river.EventKindJobCompleted},
	})
	defer unsubscribe()
	if err := q.client.Start(ctx); err != nil {
		return err
	}
	allRan := q.ran.full
	for left := q.ran.jobs(); left > 0; {
		select {
		case <-allRan:
			// River would hold a small last batch for up to 250 ms. Stopping writes it at once.
			allRan = nil
			q.stopping.Go(func() { q.stopErr = q.client.Stop(ctx) })
		case _, open := <-events:
			if !open {
				return fmt.Errorf("the client stopped with %d outcomes to go", left)
			}
			left--
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (q *riverQueue[Tx]) outcomes(ctx context.Context, finished *tally) error {
	page := river.NewJobListParams().First(1000)
	for {
		list, err := q.client.JobList(ctx, page)
		if err != nil || len(list.Jobs) == 0 {
			return err
		}
		for _, job := range list.Jobs {
			if job.State != rivertype.JobStateCompleted || job.Attempt != 1 || job.FinalizedAt == nil {
				return fmt.Errorf("job %d is %s after %d attempts", job.ID, job.State, job.Attempt)
			}
			var p payload
			if err := json.Unmarshal(job.EncodedArgs, &p); err != nil {
				return err
			}
			finished.add(p)
		}
		page = page.After(list.LastCursor)
	}
}

func (q *riverQueue[Tx]) close() error {
	q.stopping.Wait()
	return errors.Join(q.stopErr, q.client.Stop(context.Background()), q.closePool())
}

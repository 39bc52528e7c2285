package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// artisan is the tests' Laravel application. Its job inserts one row, and has Laravel's default of one try.
const artisan = "clients/php/tests/apps/laravel/artisan.php"

var laravelLoad = load{10_000, 10}

func laravelVsDatabaseQueue(ctx context.Context, s settings) (float64, error) {
	return compareLaravel(ctx, s, laravelQueue{"laravel_database", "QUEUE_CONNECTION=database", laravelWorkers{}})
}

func laravelVsRedisQueue(ctx context.Context, s settings) (_ float64, err error) {
	port, stop, err := startRedis(ctx, s)
	if err != nil {
		return 0, fmt.Errorf("start Redis: %w", err)
	}
	defer func() { err = errors.Join(err, stop()) }()
	return compareLaravel(ctx, s, laravelQueue{"laravel_redis", "QUEUE_CONNECTION=redis\nREDIS_PORT=" + port, laravelWorkers{}})
}

// compareLaravel gives the ratio of working the jobs, and prints that of dispatching them.
func compareLaravel(ctx context.Context, s settings, peer laravelQueue) (float64, error) {
	queues := [2]laravelQueue{{"belfry_mariadb", "QUEUE_CONNECTION=belfry", belfryPool{}}, peer}
	var sides [2]side
	var dispatched [2][]float64
	for i, q := range queues {
		sides[i] = side{q.name, func(ctx context.Context, t trial) (float64, error) {
			rates, err := q.measure(ctx, t)
			dispatched[i] = append(dispatched[i], rates.dispatch)
			return rates.work, err
		}}
	}
	value, err := s.compare(ctx, "jobs/s", sides[0], sides[1])
	if err != nil {
		return 0, err
	}
	for i, q := range queues {
		fmt.Fprintf(s.out, "  %-28s %10.2f dispatches/s, the median of %.2f\n", q.name, median(dispatched[i]), dispatched[i])
	}
	fmt.Fprintf(s.out, "  enqueuing, one at a time from one process: %.2f\n", median(dispatched[0])/median(dispatched[1]))
	return value, nil
}

// A laravelQueue is one of the application's queue connections.
type laravelQueue struct {
	name string
	// dotenv has the lines of .env that choose it.
	dotenv  string
	workers laravelRunner
}

// laravelRates are in jobs a second.
type laravelRates struct{ dispatch, work float64 }

// measure fills the queue and times its emptying, with the start of the workers.
func (q laravelQueue) measure(ctx context.Context, t trial) (_ laravelRates, err error) {
	address, drop, err := mariaDB.create(ctx, t.settings)
	if err != nil {
		return laravelRates{}, err
	}
	defer func() { err = errors.Join(err, drop()) }()
	database, err := openPool(address)
	if err != nil {
		return laravelRates{}, err
	}
	defer database.Close()
	dir, err := os.MkdirTemp(t.dir, "laravel")
	if err != nil {
		return laravelRates{}, err
	}
	defer os.RemoveAll(dir)

	app := laravelApp{settings: t.settings, folder: dir, address: address, database: database, jobs: t.size(laravelLoad.jobs)}
	if err := app.install(ctx, q); err != nil {
		return laravelRates{}, fmt.Errorf("install the application: %w", err)
	}
	dispatchSeconds, err := app.dispatch(ctx)
	if err != nil {
		return laravelRates{}, fmt.Errorf("fill the queue: %w", err)
	}
	took, err := app.work(ctx, t, q.workers)
	if err != nil {
		return laravelRates{}, err
	}
	return laravelRates{float64(app.jobs) / dispatchSeconds, float64(app.jobs) / took.Seconds()}, app.eachRanOnce(ctx)
}

// A laravelApp is the application with a folder and a database of its own.
type laravelApp struct {
	settings
	folder, address string
	database        *sql.DB
	jobs            int
}

func (a laravelApp) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = a.folder
	return cmd
}

func outputOf(cmd *exec.Cmd) (string, error) {
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return string(output), nil
}

func (a laravelApp) install(ctx context.Context, q laravelQueue) error {
	script, err := filepath.Abs(artisan)
	if err != nil {
		return err
	}
	if err := os.Symlink(script, filepath.Join(a.folder, "artisan")); err != nil {
		return err
	}
	dotenv := q.dotenv + "\nDATABASE_URL=" + a.address + "\n"
	if err := os.WriteFile(filepath.Join(a.folder, ".env"), []byte(dotenv), 0o600); err != nil {
		return err
	}
	if _, err := outputOf(a.command(ctx, "php", "artisan", "tables")); err != nil {
		return err
	}
	return q.workers.prepare(ctx, a)
}

// dispatch returns the seconds that it took, without the application's boot.
func (a laravelApp) dispatch(ctx context.Context) (float64, error) {
	seconds, err := outputOf(a.command(ctx, "php", "artisan", "rows", strconv.Itoa(a.jobs)))
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(seconds, 64)
}

func (a laravelApp) work(ctx context.Context, t trial, runner laravelRunner) (took time.Duration, err error) {
	processes := newProcessGroup(ctx)
	defer func() { err = errors.Join(err, processes.stop()) }()
	return t.time(func() error {
		for _, cmd := range runner.commands(processes.ctx, a) {
			processes.start(cmd)
		}
		for {
			var done int
			if err := a.database.QueryRowContext(processes.ctx, runner.countDone()).Scan(&done); err != nil || done >= a.jobs {
				return err
			}
			time.Sleep(20 * time.Millisecond)
		}
	})
}

func (a laravelApp) eachRanOnce(ctx context.Context) error {
	var rows, distinct int
	counts := a.database.QueryRowContext(ctx, "SELECT COUNT(*), COUNT(DISTINCT number) FROM shop_rows")
	if err := counts.Scan(&rows, &distinct); err != nil {
		return err
	}
	if rows != a.jobs || distinct != a.jobs {
		return fmt.Errorf("%d jobs inserted %d rows with %d different numbers", a.jobs, rows, distinct)
	}
	return nil
}

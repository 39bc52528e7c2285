// Package runner opens Belfry's database and wires together what runs on it:
// tasks, jobs, schedules, services, locks, parked items, the bell and alerts.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/catalog"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/poolstate"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	defaultDatabase        = "sqlite:belfry.db"
	defaultRetention       = 30 * 24 * time.Hour
	defaultShutdownTimeout = 30 * time.Second
	leaveTimeout           = 5 * time.Second
)

// DefaultWorkers is Options.Workers unless set.
const DefaultWorkers = 10

// NoWorkers, as Options.Workers, leaves all jobs to other nodes.
const NoWorkers = -1

// CutOff says what becomes of a node's work when its heartbeats stop getting through.
type CutOff string

const (
	// CutOffAuto stops the work of a node that is frozen, and of one that has lost a MySQL server
	// which a node that it knows of may still reach.
	CutOffAuto CutOff = "auto"
	// CutOffStop stops it whatever the reason, and also on a node that is alone.
	CutOffStop CutOff = "stop"
	// CutOffContinue lets it go on until the node learns that it was taken over.
	CutOffContinue CutOff = "continue"
)

// Options adjust Open. The zero Options work.
type Options struct {
	// Database is sqlite:PATH or mysql://user:password@host:3306/name: sqlite:belfry.db unless set.
	Database string
	// Environment, such as production, is stored in a database that has none. Open
	// then refuses that database, with hold.ErrEnvironment, to a process with another or with none.
	Environment string
	// Location is the time zone of tasks and schedules without their own: UTC unless set.
	Location *time.Location
	// Workers is how many jobs this node works at a time: 10 unless set, or NoWorkers.
	Workers int
	// MaxConnections bounds what this process opens to each MySQL server, for its own tables,
	// locks and sources together. It is at least 7. Unless set it is 30 more than Workers,
	// and at most half of the server's limit.
	MaxConnections int
	// NodeTimeout is how long this node may be silent before others take it for dead: 60s unless set.
	NodeTimeout time.Duration
	// OnCutOff says whether this node stops its work before NodeTimeout lets another take it over: CutOffAuto unless set.
	OnCutOff CutOff
	// Retention is how long finished runs and jobs are kept, and notifications that
	// every user has read: 30 days unless set.
	Retention time.Duration
	// ShutdownTimeout is how long Close waits before it cancels live work: 30s unless set.
	ShutdownTimeout time.Duration
	// Alerts says where Serve and Tick send the bell's notifications: nowhere unless set.
	Alerts Alerts
	// Secrets are kept out of stored errors and output, as is the database's password.
	Secrets []string
	// Labels, with the host's name, say which tasks and job types with a RunsOn this node runs.
	Labels []string
	// Origin names where the tasks come from on this host: the program's path unless set. A task
	// is retired when a node with the same host and Origin serves or ticks without it.
	Origin string
	// Role and Version describe this process in the list of nodes.
	Role, Version string
	// Logger is slog's default unless set.
	Logger *slog.Logger
	// Clock replaces the time, for tests.
	Clock func() time.Time
}

// Runner is one node. It is safe for concurrent use.
type Runner struct {
	Tasks     *task.Set
	Runs      *task.History
	Locks     *lock.Keeper
	Failures  *failure.Book
	Bell      *bell.Bell
	Jobs      *job.Queue
	Schedules *schedule.Scheduler
	Services  *service.Set
	Hold      *hold.Control

	holder
	bulkHolder
	node    *node.Node
	alerts  *alert.Sender
	pools   *poolstate.Pools
	options Options

	publisher *catalog.Publisher

	stopBeating context.CancelFunc
	beating     sync.WaitGroup
	close       func() error
}

// These give the embedded fields names that are not exported.
type (
	holder     = node.Holder
	bulkHolder = bulk.Holder
)

// Open connects to the database, migrates it, and joins it as a node that
// stays alive until Close.
func Open(ctx context.Context, options Options) (*Runner, error) {
	if err := options.Alerts.Validate(); err != nil {
		return nil, err
	}
	for _, label := range options.Labels {
		if err := naming.CheckLabel(label); err != nil {
			return nil, err
		}
	}
	if !slices.Contains([]CutOff{"", CutOffAuto, CutOffStop, CutOffContinue}, options.OnCutOff) {
		return nil, fmt.Errorf("OnCutOff is %q; use auto, stop or continue", options.OnCutOff)
	}
	if err := naming.Check(options.Environment); err != nil && options.Environment != "" {
		return nil, fmt.Errorf("the environment: %w", err)
	}
	bound := db.Bound{Max: options.MaxConnections, Workers: max(cmp.Or(options.Workers, DefaultWorkers), 0)}
	database, err := db.Open(ctx, cmp.Or(options.Database, defaultDatabase), db.Options{Clock: options.Clock, Bound: bound})
	if err != nil {
		return nil, err
	}
	if _, err := database.Migrate(ctx); err != nil {
		return nil, errors.Join(err, database.Close())
	}
	n, err := node.Join(ctx, database, node.Options{
		Log: options.Logger, Timeout: options.NodeTimeout, Role: cmp.Or(options.Role, "library"), Version: options.Version,
		Environment: options.Environment,
		Labels:      options.Labels,
		OnCutOff:    node.CutOff(options.OnCutOff),
	})
	if err != nil {
		return nil, errors.Join(err, database.Close())
	}
	n.Secrets.Add(database.Address.Password())
	n.Secrets.Add(options.Secrets...)

	r := &Runner{holder: node.Hold(n), node: n, options: options}
	r.Services = service.New(n)
	r.Locks = lock.New(n)
	r.Failures = failure.New(n)
	r.Bell = bell.New(n)
	r.pools = poolstate.New(n, options.Role)
	n.Hold.AtEnd = r.pools.Replace
	r.Tasks, r.Runs = task.New(n, r.Locks, r.Failures, r.Location())
	r.Jobs = job.New(n, bound.Workers)
	r.Hold = hold.New(n, r.Tasks, r.Runs, r.Jobs)
	r.bulkHolder = bulk.Hold(bulk.New(n, r.Jobs, r.Failures, r.Tasks))
	r.Schedules = schedule.New(n, r.Tasks, r.Jobs, r.Location())
	r.publisher = catalog.NewPublisher(n, options.origin(), r.listSettings)
	if options.Role == "serve" {
		// It takes triggers from its first Publish, which comes before it listens.
		r.publisher.StartServing()
	}
	if r.alerts, err = alert.Open(ctx, n, r.Jobs, options.Alerts, r.Location()); err != nil {
		return nil, errors.Join(err, n.Leave(ctx), database.Close())
	}
	r.close = sync.OnceValue(r.shutDown)

	beat, stop := context.WithCancel(context.WithoutCancel(ctx))
	r.stopBeating = stop
	r.beating.Go(func() { n.Run(beat) })
	r.beating.Go(func() { n.Every(beat, n.BeatInterval(), "reporting on pools", r.pools.Report) })
	return r, nil
}

// Location is the time zone of tasks and schedules that have none of their own.
func (r *Runner) Location() *time.Location { return cmp.Or(r.options.Location, time.UTC) }

// Close refuses new work, waits up to ShutdownTimeout for what is live,
// cancels the rest, closes the actions that can be closed, and signs off. The
// node beats until then.
func (r *Runner) Close() error { return r.close() }

func (r *Runner) shutDown() error {
	grace, cancel := context.WithTimeout(context.Background(), cmp.Or(r.options.ShutdownTimeout, defaultShutdownTimeout))
	defer cancel()
	r.node.Drain(grace)
	r.pools.Stop()
	r.node.Actions.Close()

	r.stopBeating()
	r.beating.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	// Ends that could not be recorded during an outage get a last try.
	err := r.node.Recover(ctx)
	return errors.Join(cmp.Or(r.node.Leave(ctx), err), r.node.DB.Close())
}

package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (a *API) metricRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/metrics",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.metrics,
		OpenAPI: openapi.Usage{ID: "metrics", Summary: "Read the metrics in Prometheus's format."},
	}}
}

func metric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("belfry_"+name, help, labels, nil)
}

var (
	runsMetric         = metric("task_runs_total", "Runs that have ended.", "task", "status")
	durationMetric     = metric("task_run_duration_seconds", "Time taken by all runs but skips.", "task")
	lastDurationMetric = metric("task_last_duration_seconds", "Time taken by the latest run that was not skipped.", "task")
	lastSuccessMetric  = metric("task_last_success_timestamp_seconds", "Unix time of the last good run, or 0.", "task")
	streakMetric       = metric("task_failure_streak", "Runs that failed since the last good one.", "task")
	missedMetric       = metric("task_missed", "1 from a missed run until the next run.", "task")
	pausedMetric       = metric("task_paused", "1 while the task is paused.", "task")
	parkedMetric       = metric("parked_items", "Parked items.", "queue", "state")
	jobsMetric         = metric("jobs", "Stored jobs.", "type", "status")
	oldestWaitMetric   = metric("job_oldest_wait_seconds", "How long the oldest due job has waited, or 0.", "type")
	sourceShareMetric  = metric("source_connections_max", "This node's connections for sources.", "server")
	sourceBusyMetric   = metric("source_connections_busy", "Those of them that are in use.", "server")
	sourceWaitMetric   = metric("source_waiting", "Work on this node that waits for one of them.", "server")
	nodesMetric        = metric("nodes", "Nodes that have not left or been evicted.", "state")
)

// scrape is the values of one request. They are read before the registry sees
// them, so that the request's deadline holds and a fault is an ordinary error.
type scrape struct {
	only   naming.Scope
	values []prometheus.Metric
}

func (m *scrape) Describe(chan<- *prometheus.Desc) {}

func (m *scrape) Collect(to chan<- prometheus.Metric) {
	for _, value := range m.values {
		to <- value
	}
}

func (m *scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	m.values = append(m.values, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...))
}

func (m *scrape) counter(desc *prometheus.Desc, value float64, labels ...string) {
	m.values = append(m.values, prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// metrics reads only rows that hold totals. It leaves alone the default registry, which belongs to an embedding program.
func (a *API) metrics(c echo.Context) error {
	m := scrape{only: only(c)}
	for _, read := range []func(context.Context, *scrape) error{
		a.scrapeTasks,
		a.scrapeParked,
		a.scrapeJobs,
		a.scrapeServices,
		a.scrapeNodes, a.scrapeLostNodes, a.scrapeItemStreaks, a.scrapeChains,
		a.scrapePools,
		a.scrapeHold,
	} {
		if err := read(c.Request().Context(), &m); err != nil {
			return err
		}
	}
	scrapeSources(&m)
	registry := prometheus.NewRegistry()
	if err := registry.Register(&m); err != nil {
		return err
	}
	promhttp.HandlerFor(gatherWithin(m.only, registry), promhttp.HandlerOpts{}).ServeHTTP(c.Response(), c.Request())
	return nil
}

func (a *API) scrapeTasks(ctx context.Context, m *scrape) error {
	placed, err := a.readPlacement(ctx)
	if err != nil {
		return err
	}
	totals, err := a.Runner.Tasks.Totals(ctx)
	for _, t := range totals {
		name := t.Task.Name
		for status, runs := range t.Runs {
			m.counter(runsMetric, float64(runs), name, string(status))
		}
		timed := t.Runs[task.OK] + t.Runs[task.Failed] + t.Runs[task.Cancelled]
		m.values = append(m.values, prometheus.MustNewConstSummary(durationMetric, uint64(timed), t.Took.Seconds(), nil, name))
		lastOK := 0.0
		if t.LastOK != nil {
			lastOK = float64(t.LastOK.Unix())
		}
		m.gauge(lastDurationMetric, t.LastTook.Seconds(), name)
		m.gauge(lastSuccessMetric, lastOK, name)
		m.gauge(streakMetric, float64(t.Failures), name)
		m.gauge(missedMetric, oneIf(t.Missed), name)
		m.gauge(pausedMetric, oneIf(t.Paused), name)
		m.gauge(taskNodesMetric, float64(len(placed.nodes[name])), name)
		m.gauge(waitingTriggersMetric, float64(placed.waiting[name]), name)
	}
	return err
}

func (a *API) scrapeParked(ctx context.Context, m *scrape) error {
	queues := map[string]map[failure.State]int{}
	tasks, err := a.Runner.Tasks.Known(ctx)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if t.Items != nil {
			queues[t.Name] = map[failure.State]int{}
		}
	}
	groups, err := a.Runner.Failures.Groups(ctx)
	for _, g := range groups {
		if queues[g.Queue] == nil {
			queues[g.Queue] = map[failure.State]int{}
		}
		queues[g.Queue][g.State] += g.Count
	}
	for queue, counts := range queues {
		for _, state := range views.ParkedStates {
			m.gauge(parkedMetric, float64(counts[state]), queue, string(state))
		}
	}
	return err
}

func (a *API) scrapeJobs(ctx context.Context, m *scrape) error {
	types, err := a.Runner.Jobs.Stats(ctx)
	for _, t := range types {
		for _, status := range views.JobStatuses {
			m.gauge(jobsMetric, float64(t.In(status)), t.Type, string(status))
		}
		wait := 0.0
		if t.OldestDue != nil {
			wait = a.Node.DB.Now().Sub(*t.OldestDue).Seconds()
		}
		m.gauge(oldestWaitMetric, wait, t.Type)
		m.typeTroubles(t)
	}
	return err
}

func (a *API) scrapeNodes(ctx context.Context, m *scrape) error {
	members, err := a.Node.Members(ctx)
	silent := 0.0
	for _, member := range members {
		silent += oneIf(member.Silent)
	}
	m.gauge(nodesMetric, float64(len(members))-silent, "alive")
	m.gauge(nodesMetric, silent, "silent")
	return err
}

func scrapeSources(m *scrape) {
	for server, use := range db.SourceUse() {
		m.gauge(sourceShareMetric, float64(use.Size), server)
		m.gauge(sourceBusyMetric, float64(use.Taken), server)
		m.gauge(sourceWaitMetric, float64(use.Waiting), server)
	}
}

package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/pool"
)

func (a *API) poolRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/pools",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listPools,
		OpenAPI: listUsage[pool.Report]("listPools", "List each pool of each node, with its workers."),
	}}
}

func (a *API) listPools(c echo.Context) error {
	reports, err := a.Runner.Pools(c.Request().Context())
	if err != nil {
		return err
	}
	reports = naming.Within(only(c), reports, func(r pool.Report) string { return r.Name })
	for _, r := range reports {
		for i, worker := range r.Workers {
			if !only(c).Has(worker.Work.Task) {
				r.Workers[i].Work = pool.Work{}
			}
		}
	}
	return answerByName(c, reports, func(r pool.Report) string { return fmt.Sprintf("%s,%019d", r.Name, r.NodeID) })
}

var (
	poolDownMetric    = metric("pool_down", "1 while some node cannot start the pool's workers.", "pool")
	poolWorkersMetric = metric("pool_workers", "Workers over all nodes.", "pool", "state")
	poolMemoryMetric  = metric("pool_memory_bytes", "Resident memory of the workers over all nodes.", "pool")
)

func (a *API) scrapePools(ctx context.Context, m *scrape) error {
	reports, err := a.Runner.Pools(ctx)
	workers := map[string][]pool.Worker{}
	down := map[string]bool{}
	for _, r := range reports {
		workers[r.Name] = append(workers[r.Name], r.Workers...)
		down[r.Name] = down[r.Name] || r.Down != ""
	}
	for name := range workers {
		counts := map[pool.State]int{pool.Starting: 0, pool.Idle: 0, pool.Busy: 0, pool.Stopping: 0}
		var memory int64
		for _, w := range workers[name] {
			counts[w.State]++
			memory += w.Memory
		}
		for state, n := range counts {
			m.gauge(poolWorkersMetric, float64(n), name, string(state))
		}
		m.gauge(poolMemoryMetric, float64(memory), name)
		m.gauge(poolDownMetric, oneIf(down[name]), name)
	}
	return err
}

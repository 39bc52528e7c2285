// Package api answers programs: the JSON API under /api/v1, the trigger and tick
// URLs, /metrics and /healthz. Package web mounts its routes beside the pages.
//
// Each file is one resource, such as jobs.go, and begins with its routes. A
// route is one row that holds its method, path, access, handler and OpenAPI, so
// a new route changes only the file of its resource: add the row, and the
// handler below it. The access check and /api/v1/openapi.json follow from the row.
//
// The row's Scope says how it keeps a token that is limited to some names away from
// all others. scope.go has those for a name or an id in the path. Without one, the route refuses such a token.
//
// A handler parses, calls and answers. What a page offers too, it reads through
// package listing and changes through packages change and bulk.
package api

import (
	"slices"

	"github.com/belfry-cron/belfry/internal/change"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner"
)

// API is what the handlers work with.
type API struct {
	Runner  *runner.Runner
	Node    *node.Node
	Lists   *listing.Reader
	Changes *change.Maker
	// BaseURL is the address that people use, with no final slash, or "" if none is configured.
	BaseURL string
}

// Routes returns the rows of every resource.
func (a *API) Routes() []route.Route {
	return withIgnoredFields(slices.Concat(
		a.healthRoutes(),
		a.metricRoutes(),
		a.triggerRoutes(),
		a.taskRoutes(),
		a.chainRoutes(),
		a.runRoutes(),
		a.jobRoutes(),
		a.jobTypeRoutes(),
		a.durationRoutes(),
		a.scheduleRoutes(),
		a.serviceRoutes(),
		a.lockRoutes(),
		a.poolRoutes(),
		a.holdRoutes(),
		a.parkedRoutes(),
		a.queueRoutes(),
		a.attemptRoutes(),
		a.notificationRoutes(),
		a.documentRoutes(),
	))
}

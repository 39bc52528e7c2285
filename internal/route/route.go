// Package route defines a row of the route table, and checks who may call it.
//
// The pages' rows are in web/routes.go, and the API's are beside their handlers
// in internal/api. Every request passes [Checker.Admit] and [Route.Serve] before
// its handler, which then finds who is asking with [Caller].
package route

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/openapi"
)

// Route is all that is known about one method at one path. A GET route also answers HEAD.
type Route struct {
	Method string
	Path   string // in Echo's syntax, such as /runs/:id
	Access Access
	// Scope is nil for a route that no limited token may use.
	Scope  Scope
	Handle echo.HandlerFunc
	// OpenAPI is zero for a page.
	OpenAPI openapi.Usage
}

// Access is what a route asks of its caller. The zero value admits nobody.
type Access struct {
	Credential Credential
	Permission auth.Permission
}

// Credential is how a caller shows who they are.
type Credential string

// The credentials. A named token stands in for the cron token and for the API token.
const (
	None      Credential = "none"
	Session   Credential = "session"
	CronToken Credential = "cron token"
	APIToken  Credential = "API token"
)

// Anyone admits every caller, and identifies none.
var Anyone = Access{Credential: None}

// With admits a caller who shows the credential and has the permission.
func (c Credential) With(permission auth.Permission) Access {
	return Access{Credential: c, Permission: permission}
}

package route

import (
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/problem"
)

// Scope is how a route keeps a token that is limited to some names away from all others. It is
// asked for such a token alone, before the handler, and its error is the answer. A route about one
// record refuses another's just as it does one that is missing. A route with no Scope refuses the token.
type Scope func(echo.Context) error

// ByHandler is the Scope of a route whose handler keeps to Caller(c).Only, such as a list.
func ByHandler(echo.Context) error { return nil }

// Nameless is the Scope of a route whose answer is the same whatever names there are.
func Nameless(echo.Context) error { return nil }

// Serve answers a caller who has been admitted, within their scope.
func (r Route) Serve(c echo.Context) error {
	only := Caller(c).Only
	if !only.IsLimited() {
		return r.Handle(c)
	}
	if r.Scope == nil {
		return problem.Forbidden(fmt.Sprintf("this concerns all of Belfry, and the token is limited to %s", only))
	}
	if err := r.Scope(c); err != nil {
		return err
	}
	return r.Handle(c)
}

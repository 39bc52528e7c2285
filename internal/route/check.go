package route

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/token"
)

var (
	errCronToken = problem.Forbidden("the token is wrong or missing: send the cron_token, or a named token that can run")
	errAPIToken  = problem.Forbidden("the Bearer token is wrong or missing: send the api_token, or a named token")
	errCrossSite = problem.Forbidden("the request came from another site, so nothing was changed")
)

// Checker turns a request's credential into a principal, and checks its permission.
type Checker struct {
	// A token that is "" matches nothing.
	CronToken, APIToken string
	// TokenHolder is [token.Store.Holder].
	TokenHolder func(ctx context.Context, secret string) (auth.Principal, error)
	// SessionUser finds who is signed in, or returns auth.ErrNoSession.
	SessionUser func(echo.Context) (auth.User, error)
	Origins     *http.CrossOriginProtection
	// HideErrorsFromViewers takes auth.ReadErrors from the viewer role.
	HideErrorsFromViewers bool
}

// Admit returns why the request may not use a route, or nil.
func (k Checker) Admit(c echo.Context, access Access) error {
	// Another site can make a browser send its cookies, but not a token.
	hasToken := access.Credential == CronToken || access.Credential == APIToken
	if !hasToken && k.Origins.Check(c.Request()) != nil {
		return errCrossSite
	}
	if access == Anyone {
		return nil
	}
	if err := k.Identify(c, access.Credential); err != nil {
		return err
	}
	caller := Caller(c)
	switch {
	case caller.May(access.Permission):
		return nil
	case caller.IsUser():
		least := access.Permission.LeastRole()
		return problem.Forbidden(fmt.Sprintf("this needs the %s role, and yours is %s", least, caller.User.Role))
	}
	return problem.Forbidden(fmt.Sprintf("this needs a token that can %s", token.AbilityFor(access.Permission)))
}

const callerKey = "caller"

// Identify finds who holds the request's credential, and keeps them for Caller.
func (k Checker) Identify(c echo.Context, credential Credential) error {
	caller, err := k.principal(c, credential)
	if err != nil {
		return err
	}
	c.Set(callerKey, caller)
	return nil
}

// Caller is who is asking. Until they are identified it is a stranger.
func Caller(c echo.Context) auth.Principal {
	caller, _ := c.Get(callerKey).(auth.Principal)
	return caller
}

func (k Checker) principal(c echo.Context, credential Credential) (auth.Principal, error) {
	switch credential {
	case Session:
		user, err := k.SessionUser(c)
		if user.Role == auth.Viewer && k.HideErrorsFromViewers {
			return auth.ForUser(user).Without(auth.ReadErrors), err
		}
		return auth.ForUser(user), err
	case CronToken:
		return k.triggerCaller(c)
	case APIToken:
		if sameToken(k.APIToken, bearer(c)) {
			return auth.ForAPIToken(), nil
		}
		return k.namedCaller(c, bearer(c), errAPIToken)
	}
	return auth.Principal{}, fmt.Errorf("the route %s names no credential", c.Path())
}

// triggerCaller also looks in the query and the form, since some cron services cannot send a header.
func (k Checker) triggerCaller(c echo.Context) (auth.Principal, error) {
	var refusal error = errCronToken
	for _, find := range []func(echo.Context) string{bearer, tokenInQuery, tokenInForm} {
		secret := find(c)
		if sameToken(k.CronToken, secret) {
			return auth.ForCronToken(c.RealIP()), nil
		}
		caller, err := k.namedCaller(c, secret, refusal)
		if err == nil {
			return caller, nil
		}
		refusal = err
	}
	return auth.Principal{}, refusal
}

// namedCaller finds the holder of a named token. unknown is the error for any other secret.
func (k Checker) namedCaller(c echo.Context, secret string, unknown error) (auth.Principal, error) {
	caller, err := k.TokenHolder(c.Request().Context(), secret)
	switch {
	case errors.Is(err, token.ErrNotFound):
		return caller, unknown
	case errors.Is(err, token.ErrExpired):
		return caller, problem.Forbidden(err.Error())
	}
	return caller, err
}

func tokenInQuery(c echo.Context) string { return c.QueryParam("token") }

func tokenInForm(c echo.Context) string {
	if form.Parse(c) != nil {
		return ""
	}
	return c.Request().PostForm.Get("token")
}

func bearer(c echo.Context) string {
	scheme, secret, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// sameToken compares hashes, so that the time it takes says nothing about the token, not even its length.
func sameToken(want, got string) bool {
	wantHash := sha256.Sum256([]byte(want))
	gotHash := sha256.Sum256([]byte(got))
	return subtle.ConstantTimeCompare(wantHash[:], gotHash[:]) == 1 && want != ""
}

package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
)

// access is what a route asks of its caller: a token, or a user with a role.
// A value that is none of these admits nobody.
type access string

const (
	anyone    access = "anyone"
	cronToken access = "cron token"
	apiToken  access = "API token"
	viewer           = access(auth.Viewer)
	operator         = access(auth.Operator)
	admin            = access(auth.Admin)
)

var (
	errCronToken = &problem{http.StatusForbidden, "forbidden", "the token is wrong or missing, or no cron_token is configured"}
	errAPIToken  = &problem{http.StatusForbidden, "forbidden", "the Bearer token is wrong or missing, or no api_token is configured"}
	errCrossSite = &problem{http.StatusForbidden, "forbidden", "the request came from another site, so nothing was changed"}
)

func (s *server) admit(c echo.Context, need access) error {
	switch need {
	case cronToken:
		return s.admitCron(c)
	case apiToken:
		if !sameToken(s.options.APIToken, bearer(c)) {
			return errAPIToken
		}
		return nil
	}

	// Only cookies can be borrowed by another site; tokens cannot.
	if s.origins.Check(c.Request()) != nil {
		return errCrossSite
	}
	if need == anyone {
		return nil
	}
	user, err := s.identify(c)
	if err != nil {
		return err
	}
	if !user.Role.Includes(auth.Role(need)) {
		return &problem{http.StatusForbidden, "forbidden", "this needs the " + string(need) + " role, and yours is " + string(user.Role)}
	}
	return nil
}

func (s *server) admitCron(c echo.Context) error {
	want := s.options.CronToken
	if sameToken(want, bearer(c)) || sameToken(want, c.QueryParam("token")) {
		return nil
	}
	if readForm(c, cronToken) == nil && sameToken(want, c.Request().PostForm.Get("token")) {
		return nil
	}
	return errCronToken
}

func bearer(c echo.Context) string {
	scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// sameToken compares hashes, so that its time betrays not even the length.
// Nothing matches a token that is not configured.
func sameToken(want, got string) bool {
	a, b := sha256.Sum256([]byte(want)), sha256.Sum256([]byte(got))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && want != ""
}

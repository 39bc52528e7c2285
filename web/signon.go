package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/signon"
	"github.com/belfry-cron/belfry/views"
)

// OIDC is an OpenID Connect provider through which people sign in. Register
// BaseURL + "/login/oidc/callback" there as the redirect URI.
type OIDC struct {
	// Issuer is the provider's address, exactly as its tokens name it.
	Issuer string
	// ClientSecret is empty for a public client.
	ClientID, ClientSecret string
	// Each sign-in gives the highest role whose groups the person is in. Somebody in none is refused.
	AdminGroups, OperatorGroups, ViewerGroups []string
	// GroupsClaim is "groups" unless it is set. Dots lead into objects, as in "realm_access.roles".
	GroupsClaim string
	// Scopes are asked for beside openid. The default is profile, email and, if the provider offers it, groups.
	Scopes []string
}

// newProvider returns nil if there is no single sign-on.
func newProvider(options Options) (*signon.Config, error) {
	if options.OIDC == nil && options.NoPasswords {
		return nil, errors.New("with NoPasswords and no OIDC, nobody could sign in")
	}
	if options.OIDC == nil {
		return nil, nil
	}
	provider := signon.Config(*options.OIDC)
	if err := provider.Validate(); err != nil {
		return nil, fmt.Errorf("OIDC: %w", err)
	}
	return &provider, nil
}

// signOnCookie is followed by the state, so that each tab has a sign-in of its own.
const signOnCookie = "belfry_signon_"

// maxNext keeps that cookie under 4 KiB, in bytes of JSON.
const maxNext = 1500

// pendingSignOn is what the cookie holds.
type pendingSignOn struct {
	signon.Attempt
	Next string
}

// beginSignOn is a GET, since the Content-Security-Policy lets no form lead to another site.
func (s *server) beginSignOn(c echo.Context) error {
	if s.provider == nil {
		return problem.ErrNotFound
	}
	next := afterSignIn(c)
	if encoded, _ := json.Marshal(next); len(encoded) > maxNext {
		next = views.PathHome
	}
	attempt, address, err := s.provider.Begin(c.Request().Context(), s.node.DB.Now(), s.publicURL(c)+signon.CallbackPath)
	if err != nil {
		return s.refuseSignOn(c, next, err)
	}
	pending, err := json.Marshal(pendingSignOn{Attempt: attempt, Next: next})
	if err != nil {
		return fmt.Errorf("encode the sign-on: %w", err)
	}
	if err := s.writeCookieFor(c, signOnCookie+attempt.State, string(pending), signon.AttemptLifetime); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, address)
}

func (s *server) finishSignOn(c echo.Context) error {
	if s.provider == nil {
		return problem.ErrNotFound
	}
	ctx := c.Request().Context()
	cookie := signOnCookie + c.QueryParam("state")
	var pending pendingSignOn
	if json.Unmarshal([]byte(s.readCookie(c, cookie)), &pending) != nil {
		// The Back button brings a user here whose sign-in has succeeded.
		if _, err := s.sessionUser(c); err == nil {
			return s.redirect(c, views.PathHome)
		}
		return s.refuseSignOn(c, views.PathHome, signon.ErrNotBegun)
	}
	if err := s.writeCookie(c, cookie, ""); err != nil {
		return err
	}
	person, err := s.provider.Finish(ctx, s.node.DB.Now(), pending.Attempt, c.QueryParams())
	if err != nil {
		return s.refuseSignOn(c, pending.Next, err)
	}
	signedOn, err := s.users.SignOn(ctx, person.Identity)
	if errors.Is(err, auth.ErrNoRole) {
		err = fmt.Errorf("%w: the subject %q, called %q, has the groups %q", err, person.Subject, person.Names, person.Groups)
		return s.refuseSignOn(c, pending.Next, err)
	}
	if err != nil {
		return err
	}
	if err := s.writeCookie(c, sessionCookie, signedOn.Token); err != nil {
		return err
	}
	s.noteSignOn(c, signedOn, person.Role)
	return s.redirect(c, pending.Next)
}

// refuseSignOn tells the browser what kind of trouble there was, and the log all of it.
func (s *server) refuseSignOn(c echo.Context, next string, err error) error {
	shown := signon.ErrInvalid
	for _, kind := range []error{signon.ErrUnavailable, signon.ErrNotBegun, signon.ErrDenied, auth.ErrNoRole} {
		if errors.Is(err, kind) {
			shown = kind
		}
	}
	why := s.node.Secrets.Scrub(strings.TrimPrefix(err.Error(), shown.Error()+": "))
	s.node.Log.Warn("single sign-on refused", "address", c.RealIP(), "error", fmt.Sprintf("%.4000s", why))
	login := views.PathLogin + "?" + url.Values{views.FieldNext: {next}}.Encode()
	return s.report(c, login, views.Flash{Tone: views.Bad, Text: sentence(shown.Error())})
}

// providerName stands in the audit log for the provider, which decides on users and roles.
const providerName = "oidc:provider"

func (s *server) noteSignOn(c echo.Context, signedOn auth.SignedOn, role auth.Role) {
	note := func(who, action string, details audit.Details) {
		s.audit.Note(c.Request().Context(), audit.Change{Who: who, Action: action, Target: signedOn.Name, Details: details})
	}
	switch signedOn.FormerRole {
	case role:
	case "":
		note(providerName, "user.add", audit.Details{Role: string(role)})
	default:
		note(providerName, "user.role", audit.Details{Role: string(role), FormerRole: string(signedOn.FormerRole)})
	}
	note(signedOn.Name, "user.sign_in", audit.Details{Address: c.RealIP(), SingleSignOn: true})
}

// maySignIn is false for a user whose way of signing in has been turned off.
func (s *server) maySignIn(user auth.User) bool {
	if user.SingleSignOn {
		return s.provider != nil
	}
	return !s.options.NoPasswords
}

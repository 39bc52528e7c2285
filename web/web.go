// Package web serves a runner over HTTP: the dashboard, the trigger URL and the API.
package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/api"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/change"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/signon"
	"github.com/belfry-cron/belfry/internal/token"
	"github.com/belfry-cron/belfry/runner"
)

// Options configure the handler. With the zero value it serves the dashboard
// at the root, and only named tokens open the trigger URL and the API.
type Options struct {
	// BaseURL is the address that people use, such as https://ops.example.com/belfry.
	// Its path is put before every link, and requests may arrive with or without
	// it. With https, cookies are Secure.
	BaseURL string
	// CronToken opens the trigger URL, and APIToken the API.
	CronToken, APIToken string
	// AdminPassword, if set, creates the user admin when there is no admin yet.
	// It never changes a password.
	AdminPassword string
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// OIDC, if set, adds single sign-on.
	OIDC *OIDC
	// NoPasswords leaves single sign-on as the only way in. AdminPassword then creates nobody.
	NoPasswords bool
	// HideErrorsFromViewers leaves viewers an error's code, without its text.
	HideErrorsFromViewers bool
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type server struct {
	runner  *runner.Runner
	node    *node.Node
	options Options
	base    *url.URL // BaseURL without a final slash; all empty if there is none

	users    *auth.Users
	tokens   *token.Store
	provider *signon.Config // nil without single sign-on
	throttle auth.Throttle
	audit    *audit.Log
	cookies  *sessions.CookieStore
	checker  route.Checker

	lists   *listing.Reader
	changes *change.Maker
	api     *api.API

	// Strangers have a budget of their own, so that their slow uploads hold up no caller who is known.
	bodies, strangersBodies form.Budget

	echo     *echo.Echo
	roots    map[string]bool // the first segments of the routes' paths
	apiRoots map[string]bool // those of them under which an error is answered in JSON

	databaseAdvice atomic.Pointer[databaseAdvice]

	bulk *bulk.Actions
	// stopping is closed when the node begins to shut down.
	stopping <-chan struct{}

	// moment is how long a button waits for its work before it leads to a page that follows it.
	moment time.Duration
}

// New returns the handler for r. It needs no closing: r works on the bulk actions
// that it starts, and on those that a stopped node left unfinished. When ctx ends,
// they stop after their current batch and are left to the next node.
func New(ctx context.Context, r *runner.Runner, options Options) (http.Handler, error) {
	base, err := parseBaseURL(options.BaseURL)
	if err != nil {
		return nil, err
	}
	provider, err := newProvider(options)
	if err != nil {
		return nil, err
	}
	n := node.Of(r)
	if provider != nil {
		n.Secrets.Add(provider.ClientSecret)
	}
	n.Secrets.Add(options.CronToken, options.APIToken, options.AdminPassword)
	secrets := advice.Secrets{AdminPassword: options.AdminPassword, CronToken: options.CronToken, APIToken: options.APIToken}
	for _, sentence := range advice.ForSecrets(secrets) {
		n.Log.Warn(sentence)
	}
	s := &server{
		runner:   r,
		node:     n,
		options:  options,
		base:     base,
		users:    auth.New(n.DB),
		provider: provider,
		audit:    audit.OfNode(n),
		lists:    listing.New(r),
		echo:     echo.New(),
		roots:    map[string]bool{},
		apiRoots: map[string]bool{},
		bulk:     bulk.Of(r),
		stopping: ctx.Done(),
		moment:   1500 * time.Millisecond,

		bodies:          form.NewBudget(2),
		strangersBodies: form.NewBudget(1),
	}
	s.tokens = token.NewStore(n.DB, s.audit)
	s.changes = change.New(r, s.audit)
	s.api = &api.API{Runner: r, Node: n, Lists: s.lists, Changes: s.changes, BaseURL: base.String()}
	s.checker = route.Checker{
		CronToken:   options.CronToken,
		APIToken:    options.APIToken,
		TokenHolder: s.tokens.Holder,
		SessionUser: s.sessionUser,
		Origins:     http.NewCrossOriginProtection(),

		HideErrorsFromViewers: options.HideErrorsFromViewers,
	}
	if s.cookies, err = s.newCookieStore(ctx); err != nil {
		return nil, err
	}
	// A proxy may rewrite Host, which would make our own forms look foreign.
	if base.Host != "" {
		if err := s.checker.Origins.AddTrustedOrigin(base.Scheme + "://" + base.Host); err != nil {
			return nil, fmt.Errorf("base URL: %w", err)
		}
	}
	if options.AdminPassword != "" && !options.NoPasswords {
		if _, err := s.users.EnsureAdmin(ctx, options.AdminPassword); err != nil {
			return nil, fmt.Errorf("create the user admin: %w", err)
		}
	}
	if _, err := s.bulk.Resume(ctx, s.stopping); err != nil {
		return nil, err
	}
	s.echo.HTTPErrorHandler = s.respondToError
	s.echo.IPExtractor = trustOnly(options.TrustedProxies)
	for _, row := range s.pageRoutes() {
		s.mount(row)
	}
	for _, row := range s.api.Routes() {
		s.mount(row)
		s.apiRoots[root(row.Path)] = true
	}
	return s, nil
}

func parseBaseURL(address string) (*url.URL, error) {
	if address == "" {
		return &url.URL{}, nil
	}
	base, err := url.Parse(address)
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Hostname() == "" {
		return nil, fmt.Errorf("base URL %q: write it like https://ops.example.com/belfry", address)
	}
	return &url.URL{Scheme: base.Scheme, Host: strings.ToLower(base.Host), Path: strings.TrimRight(base.Path, "/")}, nil
}

// trustOnly takes the client's address from X-Forwarded-For only behind these proxies.
// By default Echo would believe every private network.
func trustOnly(proxies []netip.Prefix) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, p := range proxies {
		network := &net.IPNet{IP: p.Masked().Addr().AsSlice(), Mask: net.CIDRMask(p.Bits(), p.Addr().BitLen())}
		trust = append(trust, echo.TrustIPRange(network))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	r = r.Clone(r.Context())
	r.URL.Path = s.routePath(r.URL.Path)
	r.URL.RawPath = ""
	r.Body = http.MaxBytesReader(w, r.Body, form.MaxBody)
	s.echo.ServeHTTP(w, r)
}

// routePath drops a final slash, and the prefix unless a proxy already has.
// A prefix such as /cron is also the start of a route, so it counts as the
// prefix only when a route follows it.
func (s *server) routePath(path string) string {
	path = "/" + strings.Trim(path, "/")
	if path == s.base.Path {
		return "/"
	}
	if rest, ok := strings.CutPrefix(path, s.base.Path+"/"); ok && s.roots[root(rest)] {
		return "/" + rest
	}
	return path
}

func root(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return first
}

// link puts the prefix before a path.
func (s *server) link(path string) string {
	return s.base.EscapedPath() + path
}

// publicURL is the dashboard's address as people know it, with no final slash.
func (s *server) publicURL(c echo.Context) string {
	if s.base.Host != "" {
		return s.base.String()
	}
	return c.Scheme() + "://" + c.Request().Host
}

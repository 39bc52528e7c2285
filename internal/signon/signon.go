// Package signon asks an OpenID provider who somebody is, by the authorization code flow with PKCE.
//
// It keeps nothing between requests. The browser carries the [Attempt], so any node can
// finish what another began, and a provider that is down matters only to those who sign in.
package signon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/belfry-cron/belfry/internal/auth"
)

const (
	// CallbackPath, behind the dashboard's address, is where the provider sends the browser back.
	CallbackPath = "/login/oidc/callback"
	// AttemptLifetime is how long somebody may take at the provider.
	AttemptLifetime = 30 * time.Minute
	// timeout is for all the calls that one step makes.
	timeout = 10 * time.Second
)

// Why a sign-in failed. An error of Begin or Finish wraps one of these, whose text is fit for a stranger.
var (
	ErrUnavailable = errors.New("the sign-on provider cannot be reached, or its address is set wrongly")
	ErrNotBegun    = errors.New("this sign-in has expired, or did not begin in this browser; try again")
	ErrDenied      = errors.New("the sign-on provider did not let you in")
	ErrInvalid     = errors.New("the sign-on provider's answer was not accepted; Belfry's log says why")
)

// Config is a provider, and Belfry's client there.
type Config struct {
	Issuer                                    string
	ClientID, ClientSecret                    string
	AdminGroups, OperatorGroups, ViewerGroups []string
	GroupsClaim                               string
	Scopes                                    []string
}

// Validate finds what would make every sign-in fail.
func (c Config) Validate() error {
	issuer, err := url.Parse(c.Issuer)
	switch {
	case err != nil || (issuer.Scheme != "https" && issuer.Scheme != "http") || issuer.Hostname() == "":
		return errors.New("`issuer` must be the provider's address, such as https://login.example.com/realms/staff")
	case c.ClientID == "":
		return errors.New("`client_id` is missing; the provider shows it where Belfry is registered")
	case len(c.AdminGroups)+len(c.OperatorGroups)+len(c.ViewerGroups) == 0:
		return errors.New("`roles` names no group, so nobody could sign in; write for example roles: {admin: [ops]}")
	}
	return nil
}

// Attempt is a sign-in that has begun. Only the browser that began it may hold it, and must not be able to read it.
type Attempt struct {
	State, Nonce, Verifier string
	RedirectURL            string
	Expires                time.Time
}

// Begin returns the address at the provider to which the browser goes.
func (c Config) Begin(ctx context.Context, now time.Time, redirectURL string) (attempt Attempt, address string, err error) {
	ctx, cancel := limited(ctx)
	defer cancel()
	_, client, err := c.discover(ctx, redirectURL)
	if err != nil {
		return Attempt{}, "", fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	attempt = Attempt{
		State:       rand.Text(),
		Nonce:       rand.Text(),
		Verifier:    oauth2.GenerateVerifier(),
		RedirectURL: redirectURL,
		Expires:     now.Add(AttemptLifetime),
	}
	return attempt, client.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), nil
}

// Person is somebody for whom the provider vouches. Their role is "" if they are in none of the groups.
type Person struct {
	auth.Identity
	Groups []string
}

// Finish checks answer, which is the query with which the browser came back.
func (c Config) Finish(ctx context.Context, now time.Time, attempt Attempt, answer url.Values) (Person, error) {
	if answer.Get("state") != attempt.State || !now.Before(attempt.Expires) {
		return Person{}, ErrNotBegun
	}
	if code := answer.Get("error"); code != "" {
		return Person{}, fmt.Errorf("%w: %.64q, %.500q", ErrDenied, code, answer.Get("error_description"))
	}
	ctx, cancel := limited(ctx)
	defer cancel()
	provider, client, err := c.discover(ctx, attempt.RedirectURL)
	if err != nil {
		return Person{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	token, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return Person{}, fmt.Errorf("%w: redeem the code: %w", ErrInvalid, err)
	}
	person, err := c.personOf(ctx, provider, token, attempt.Nonce)
	if err != nil {
		return Person{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return person, nil
}

// Reach reads the provider's description of itself, and returns the scopes that a sign-in would ask for.
func (c Config) Reach(ctx context.Context) (scopes []string, err error) {
	ctx, cancel := limited(ctx)
	defer cancel()
	_, client, err := c.discover(ctx, "")
	return client.Scopes, err
}

// limited gives the client a timeout too, since go-oidc fetches keys outside of the context.
func limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(oidc.ClientContext(ctx, &http.Client{Timeout: timeout}), timeout)
}

func (c Config) discover(ctx context.Context, redirectURL string) (*oidc.Provider, oauth2.Config, error) {
	provider, err := oidc.NewProvider(ctx, c.Issuer)
	if err != nil {
		return nil, oauth2.Config{}, err
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, oauth2.Config{}, err
	}
	return provider, oauth2.Config{
		ClientID:     c.ClientID,
		ClientSecret: c.ClientSecret,
		Endpoint:     provider.Endpoint(),
		RedirectURL:  redirectURL,
		Scopes:       c.scopes(offered.Scopes),
	}, nil
}

// scopes has "groups" only if it is offered: some providers send no groups without it, and others refuse it.
func (c Config) scopes(offered []string) []string {
	switch {
	case slices.Contains(c.Scopes, oidc.ScopeOpenID):
		return c.Scopes
	case len(c.Scopes) > 0:
		return slices.Concat([]string{oidc.ScopeOpenID}, c.Scopes)
	case slices.Contains(offered, "groups"):
		return []string{oidc.ScopeOpenID, oidc.ScopeProfile, oidc.ScopeEmail, "groups"}
	}
	return []string{oidc.ScopeOpenID, oidc.ScopeProfile, oidc.ScopeEmail}
}

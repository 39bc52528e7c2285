// Package signontest runs an OpenID provider on loopback for tests.
package signontest

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
)

// Provider signs in those given to Expect, in turn and without asking.
type Provider struct {
	*mockoidc.MockOIDC
	down atomic.Bool
}

// Start stops the provider when the test ends.
func Start(t *testing.T) *Provider {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	if err != nil {
		t.Fatal(err)
	}
	p := &Provider{MockOIDC: mock}
	if err := mock.AddMiddleware(p.guard); err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := mock.Start(listener, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mock.Server.Close() })
	return p
}

// SetDown makes the provider drop every connection, or answer again.
func (p *Provider) SetDown(down bool) { p.down.Store(down) }

// guard also insists on PKCE, which mockoidc checks only if the client uses it.
func (p *Provider) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.down.Load() {
			panic(http.ErrAbortHandler)
		}
		if r.URL.Path == mockoidc.AuthorizationEndpoint && r.FormValue("code_challenge_method") != "S256" {
			http.Error(w, "PKCE is required", http.StatusBadRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Claims are JSON values by their names.
type Claims = jwt.MapClaims

// Person is somebody with an account at the provider.
type Person struct {
	Subject string
	// InToken is added to the ID token and may replace what is there, such as "aud". InUserinfo likewise.
	InToken, InUserinfo Claims
}

// Member has a name and groups in the ID token.
func Member(name string, groups ...string) Person {
	return Person{Subject: "id-of-" + name, InToken: Claims{"preferred_username": name, "groups": groups}}
}

// With adds claims to the ID token.
func (p Person) With(claims Claims) Person {
	p.InToken = maps.Clone(p.InToken)
	maps.Copy(p.InToken, claims)
	return p
}

// Expect says who comes next.
func (p *Provider) Expect(person Person) { p.QueueUser(person) }

// ID implements mockoidc.User.
func (p Person) ID() string { return p.Subject }

// Userinfo implements mockoidc.User.
func (p Person) Userinfo([]string) ([]byte, error) {
	claims := Claims{"sub": p.Subject}
	maps.Copy(claims, p.InUserinfo)
	return json.Marshal(claims)
}

// Claims implements mockoidc.User.
func (p Person) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := Claims{"iss": base.Issuer, "sub": base.Subject, "aud": base.Audience, "exp": base.ExpiresAt, "nonce": base.Nonce}
	maps.Copy(claims, p.InToken)
	return claims, nil
}

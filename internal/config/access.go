package config

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/belfry-cron/belfry/internal/signon"
)

const underOIDC = "under `oidc:`"

var notOIDC = map[string]string{
	"admin": "under `roles:`", "operator": "under `roles:`", "viewer": "under `roles:`",
	"viewers_see_errors": "at the top level",
}

// oidc reads the provider, and returns `passwords`, which may also stand beside it.
func (r *reader) oidc(v value) (passwords value) {
	c := &signon.Config{}
	r.config.OIDC = c
	groups := each(value.word)
	read := r.faultless(func() {
		v.fields([]field{
			{"issuer", into(&c.Issuer, value.issuer)},
			{"client_id", into(&c.ClientID, value.word)},
			{"client_secret", into(&c.ClientSecret, value.token)},
			{"roles", func(roles value) {
				roles.fields([]field{
					{"admin", into(&c.AdminGroups, groups)},
					{"operator", into(&c.OperatorGroups, groups)},
					{"viewer", into(&c.ViewerGroups, groups)},
				}, nil)
			}},
			{"groups_claim", into(&c.GroupsClaim, value.word)},
			{"scopes", into(&c.Scopes, value.scopes)},
			{"passwords", keep(&passwords)},
		}, notOIDC)
	})
	if err := c.Validate(); read && err != nil {
		v.fail("%v", err)
	}
	return passwords
}

// passwords reads that key, from the top level or from under `oidc`.
func (r *reader) passwords(top, nested value) {
	v := top
	if nested.given() {
		v = nested
	}
	if !v.given() {
		return
	}
	r.config.NoPasswords = v.isOff()
	switch {
	case top.given() && top.isOff() != r.config.NoPasswords:
		top.fail("this contradicts `passwords` on line %d; keep one of the two", v.line)
	case r.config.NoPasswords && r.config.OIDC == nil:
		v.fail("with no `oidc`, nobody could sign in; add that, or remove this key")
	}
}

// isOff reads a switch, in any of YAML's words for it.
func (v value) isOff() bool {
	return convert(v, "true or false", func(s string) (off, ok bool) {
		switch strings.ToLower(s) {
		case "false", "no", "off":
			return true, true
		case "true", "yes", "on":
			return false, true
		}
		return false, false
	})
}

// word reads text that is not blank, without the space around it.
func (v value) word() string {
	return convert(v, "a name; fill it, or remove it", func(s string) (string, bool) { return s, s != "" })
}

// issuer keeps a final slash, which is part of some providers' names.
func (v value) issuer() string {
	const want = "an issuer; write the provider's address up to /.well-known, such as https://login.example.com/realms/staff"
	return convert(v, want, func(s string) (string, bool) {
		u, err := url.Parse(s)
		return s, err == nil && isWeb(u) && u.User == nil && !strings.ContainsAny(s, "?#") && !strings.Contains(s, "/.well-known/")
	})
}

// scopes also takes them in one text, as providers write them.
func (v value) scopes() []string {
	text := strings.Join(each(value.word)(v), " ")
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

func (c *Config) probeProvider(ctx context.Context) (string, error) {
	scopes, err := c.OIDC.Reach(ctx)
	if err != nil {
		return "", fmt.Errorf("%.400s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return fmt.Sprintf("%s answers; Belfry asks for the scopes %s, with the redirect URI %s%s",
		c.OIDC.Issuer, strings.Join(scopes, " "), cmp.Or(c.BaseURL, "http://"+c.Listen), signon.CallbackPath), nil
}

func (c *Config) providerAdvice() (all []string) {
	if c.OIDC == nil {
		return nil
	}
	if c.BaseURL == "" {
		all = append(all, "base_url is empty, so the redirect URI of single sign-on changes with the address that a browser uses; "+
			"set it to the one that is registered at the provider.")
	}
	if issuer, err := url.Parse(c.OIDC.Issuer); err == nil && issuer.Scheme == "http" && !isLoopback(issuer.Hostname()) {
		all = append(all, "oidc.issuer is not https, so anyone on the way to it can read the client secret and sign in as they like.")
	}
	return all
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

package config

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/signon"
	"github.com/belfry-cron/belfry/internal/signontest"
)

const aProvider = "oidc:\n  issuer: https://login.example.com/app/\n  client_id: 007\n  roles: {admin: ops}\n"

func TestOIDC(t *testing.T) {
	c := mustLoad(t, aProvider+"  client_secret: the-secret\n  groups_claim: roles\n  scopes: profile, email groups\n")
	equal(t, "the provider", &signon.Config{
		Issuer: "https://login.example.com/app/", ClientID: "007", ClientSecret: "the-secret",
		AdminGroups: []string{"ops"}, GroupsClaim: "roles", Scopes: []string{"profile", "email", "groups"},
	}, c.OIDC)
	equal(t, "the secrets", []string{"the-secret"}, c.Secrets)
	equal(t, "what is off", []bool{false, false}, []bool{c.NoPasswords, c.HideErrorsFromViewers})

	for _, off := range []string{"passwords: false", "  passwords: No", "  passwords: off\npasswords: false"} {
		equal(t, off, true, mustLoad(t, aProvider+off).NoPasswords)
	}
	next := mustLoad(t, aProvider+"passwords: false\nviewers_see_errors: false")
	next.Database = c.Database
	equal(t, "what needs a restart", []string{"oidc", "passwords", "viewers_see_errors"}, c.NeedsRestart(next))
}

func TestFaultsOfAccess(t *testing.T) {
	for text, want := range map[string]string{
		"passwords: false":                                   "with no `oidc`, nobody could sign in",
		"viewers_see_errors: never":                          "is not true or false",
		"client_id: belfry":                                  "goes under `oidc:`",
		aProvider + "  passwords: false\npasswords: true":    "contradicts `passwords` on line 5",
		aProvider + "  viewer: [staff]":                      "goes under `roles:`",
		aProvider + "  client_secret: $SECRET":               "put braces",
		"oidc: {client_id: a, roles: {admin: b}}":            "`issuer` must be",
		"oidc: {issuer: 'https://a.example', client_id: a}":  "`roles` names no group",
		"oidc: {issuer: 'https://a.example'}":                "`client_id` is missing",
		"oidc: {issuer: login.example.com}":                  "is not an issuer",
		"oidc: {issuer: 'https://a.example/.well-known/ab'}": "is not an issuer",
		"oidc: {roles: {admins: [ops]}}":                     "`admin`",
		"oidc: {roles: {admin: ['']}}":                       "is not a name",
	} {
		if got := refusal(t, text); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestCheckReachesTheProvider(t *testing.T) {
	p := signontest.Start(t)
	check := func(issuer, more string, level Level, want string) {
		t.Helper()
		findings := mustLoad(t, "oidc:\n  issuer: "+issuer+"\n  client_id: a\n  roles: {admin: ops}\n"+more).Check(t.Context())
		for _, finding := range findings {
			if finding.Level == level && strings.Contains(finding.Text, want) {
				return
			}
		}
		t.Errorf("no %s with %q among %v", level, want, findings)
	}

	check(p.Issuer(), "base_url: https://ops.example.com/belfry", OK,
		"openid profile email groups, with the redirect URI https://ops.example.com/belfry/login/oidc/callback")
	check(p.Issuer(), "  scopes: [email]", OK, "scopes openid email,")
	check(p.Issuer(), "", Advice, "the redirect URI of single sign-on changes")
	check(p.Issuer()+"/", "", Error, "did not match")
	p.SetDown(true)
	check(p.Issuer(), "", Error, "oidc: ")
}

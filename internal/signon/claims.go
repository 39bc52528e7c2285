package signon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/belfry-cron/belfry/internal/auth"
)

// claims is what the provider says about a person.
type claims map[string]json.RawMessage

// personOf verifies the ID token. If that has no groups, the userinfo endpoint is asked.
func (c Config) personOf(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, nonce string) (Person, error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: c.ClientID}).Verify(ctx, raw)
	switch {
	case err != nil:
		return Person{}, fmt.Errorf("verify the ID token: %w", err)
	case id.Nonce != nonce:
		return Person{}, errors.New("the ID token has the nonce of another sign-in")
	case id.Subject == "":
		return Person{}, errors.New("the ID token has no subject")
	}
	said := claims{}
	if err := id.Claims(&said); err != nil {
		return Person{}, fmt.Errorf("read the ID token: %w", err)
	}
	groupsClaim := cmp.Or(c.GroupsClaim, "groups")
	if len(said.texts(groupsClaim)) == 0 && provider.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, provider, token, id.Subject)
		if err != nil {
			return Person{}, fmt.Errorf("the ID token has no %q, and userinfo failed: %w", groupsClaim, err)
		}
		maps.Copy(said, more)
	}
	groups := said.texts(groupsClaim)
	return Person{
		Identity: auth.Identity{
			Issuer:  c.Issuer,
			Subject: id.Subject,
			Names:   slices.Concat(said.texts("preferred_username"), said.texts("email"), said.texts("name")),
			Role:    c.roleOf(groups),
		},
		Groups: groups,
	}, nil
}

func userInfo(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, subject string) (said claims, err error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, err
	}
	if info.Subject != subject {
		return nil, errors.New("it describes another subject")
	}
	err = info.Claims(&said)
	return said, err
}

// texts reads a claim that is a text or a list of texts. A name with dots that
// is no claim's own leads into objects, as realm_access.roles does.
func (c claims) texts(name string) []string {
	raw, ok := c[name]
	if !ok {
		outer, rest, nested := strings.Cut(name, ".")
		var inner claims
		if !nested || json.Unmarshal(c[outer], &inner) != nil {
			return nil
		}
		return inner.texts(rest)
	}
	var list []string
	if json.Unmarshal(raw, &list) == nil {
		return list
	}
	var one string
	if json.Unmarshal(raw, &one) == nil {
		return []string{one}
	}
	return nil
}

// roleOf is the highest role that one of the groups has.
func (c Config) roleOf(groups []string) auth.Role {
	inAny := func(wanted []string) bool {
		return slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(wanted, group) })
	}
	switch {
	case inAny(c.AdminGroups):
		return auth.Admin
	case inAny(c.OperatorGroups):
		return auth.Operator
	case inAny(c.ViewerGroups):
		return auth.Viewer
	}
	return ""
}

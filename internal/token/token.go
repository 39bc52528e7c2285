// Package token keeps the named tokens that open the API and the trigger URL.
// Only a hash of each secret is stored, and adding or removing one is audited.
package token

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/internal/naming"
)

// The ways in which a request about tokens can be wrong.
var (
	ErrInvalid  = errors.New("invalid token")
	ErrExists   = errors.New("a token has that name already")
	ErrNotFound = errors.New("no such token")
)

// Ability is one kind of thing that a token can do.
type Ability string

// The abilities. None includes another.
const (
	Read    Ability = "read"
	Run     Ability = "run"
	Enqueue Ability = "enqueue"
	Operate Ability = "operate"
)

// Abilities lists every ability.
var Abilities = []Ability{Read, Run, Enqueue, Operate}

var permissions = map[Ability][]auth.Permission{
	Read:    {auth.Read, auth.ReadErrors, auth.ReadData},
	Run:     {auth.Run},
	Enqueue: {auth.Enqueue},
	Operate: {auth.Operate},
}

// AbilityFor returns the ability that gives a permission, or "" if no token can have it.
func AbilityFor(permission auth.Permission) Ability {
	for ability, given := range permissions {
		if slices.Contains(given, permission) {
			return ability
		}
	}
	return ""
}

// Token is a named token, without its secret.
type Token struct {
	Name      string
	Can       []Ability
	Only      naming.Scope
	CreatedBy string
	CreatedAt time.Time
	// ExpiresAt is nil for a token that lasts until it is removed.
	ExpiresAt *time.Time
	// LastUsedAt is up to ten minutes behind, and nil until the first use.
	LastUsedAt *time.Time
}

// AuditName is what the audit log and a run's history call the token. No user's name has a colon.
func (t Token) AuditName() string { return "token:" + t.Name }

// HasExpired is true from ExpiresAt on.
func (t Token) HasExpired(now time.Time) bool { return t.ExpiresAt != nil && !now.Before(*t.ExpiresAt) }

// CanText is Can with commas between, as `--can` takes it.
func (t Token) CanText() string {
	words := make([]string, len(t.Can))
	for i, ability := range t.Can {
		words[i] = string(ability)
	}
	return strings.Join(words, ",")
}

func (t Token) principal() auth.Principal {
	p := auth.Principal{Name: t.AuditName(), Only: t.Only}
	for _, ability := range t.Can {
		p.Permissions = append(p.Permissions, permissions[ability]...)
	}
	return p
}

// Request asks for a token, in the words that a person typed.
type Request struct {
	Name string
	Can  []string
	// Only is a pattern of names, and Expires a length of time such as 90d. Either may be empty.
	Only, Expires string
}

const longestLife = 100 * 365 * 24 * time.Hour

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`)

// NormalName is the form in which a token's name is stored and compared.
func NormalName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// token returns what the request asks for, or its first fault.
func (r Request) token(by string, now time.Time) (Token, error) {
	t := Token{Name: NormalName(r.Name), CreatedBy: by, CreatedAt: now}
	if !validName.MatchString(t.Name) {
		return t, fmt.Errorf("%.80q is not a name: use up to 64 letters, digits and . _ -, starting with a letter or digit", r.Name)
	}
	var err error
	if t.Can, err = parseAbilities(r.Can); err != nil {
		return t, err
	}
	if r.Only != "" {
		pattern, err := naming.ParsePattern(strings.ToLower(r.Only))
		if err != nil {
			return t, err
		}
		t.Only = naming.Scope(pattern)
	}
	if r.Expires != "" {
		life, ok := duration.Parse(strings.ToLower(strings.TrimSpace(r.Expires)))
		if !ok || life == 0 || life > longestLife {
			return t, fmt.Errorf("%.40q is not a time until it expires: write it like 90d or 12h, up to 100 years", r.Expires)
		}
		t.ExpiresAt = new(now.Add(life))
	}
	return t, nil
}

// parseAbilities returns each one once, in the order of Abilities.
func parseAbilities(words []string) ([]Ability, error) {
	var asked []Ability
	for _, word := range words {
		ability := Ability(strings.ToLower(strings.TrimSpace(word)))
		if !slices.Contains(Abilities, ability) {
			return nil, fmt.Errorf("it cannot %.40q: choose from read, run, enqueue and operate", word)
		}
		asked = append(asked, ability)
	}
	if len(asked) == 0 {
		return nil, errors.New("it could do nothing: choose at least one of read, run, enqueue and operate")
	}
	return slices.DeleteFunc(slices.Clone(Abilities), func(a Ability) bool { return !slices.Contains(asked, a) }), nil
}

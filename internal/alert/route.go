package alert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/bell"
)

// Route gives some of the alerts further channels.
type Route struct {
	// Match has patterns such as "shop_a.*" for the name of an alert's task, job type, pool or service: all unless set.
	// An alert that has no such name, as for a lost node, passes a narrower Match than "*" only if Kinds lists its kind.
	Match []string
	// Kinds has the kinds to send: all unless set.
	Kinds []bell.Kind
	// Webhook and WebhookFormat are as at the top level.
	Webhook       string
	WebhookFormat Format
	// Email takes an SMTP and a From that it lacks from the top level.
	Email *Email
}

// routes returns the top level as a route for everything, and then the others, with what their e-mail takes from it.
func (c Config) routes() []Route {
	top := Route{Webhook: c.Webhook, WebhookFormat: c.WebhookFormat, Email: c.Email}
	routes := slices.Clone(c.Routes)
	for i, r := range routes {
		if r.Email == nil || c.Email == nil {
			continue
		}
		routes[i].Email = &Email{SMTP: cmp.Or(r.Email.SMTP, c.Email.SMTP), From: cmp.Or(r.Email.From, c.Email.From), To: r.Email.To}
		if len(c.Email.To) == 0 {
			top.Email = nil // it only names the server
		}
	}
	return append([]Route{top}, routes...)
}

// validate starts an error with the key that is wrong.
func (r Route) validate() error {
	for _, pattern := range r.Match {
		if _, err := naming.ParsePattern(pattern); err != nil {
			return fmt.Errorf("match: %w", err)
		}
	}
	for _, kind := range r.Kinds {
		if !slices.Contains(SentKinds(), kind) {
			return fmt.Errorf("kinds: %q is not one of %v", kind, SentKinds())
		}
	}
	if r.Webhook != "" && !isWebURL(r.Webhook) {
		return errors.New("webhook.url must be a URL that starts with http:// or https://")
	}
	if r.WebhookFormat != "" && !slices.Contains(Formats, r.WebhookFormat) {
		return fmt.Errorf("webhook.format: %q is not one of %v", r.WebhookFormat, Formats)
	}
	if r.Email == nil {
		return nil
	}
	return r.Email.validate()
}

func (r Route) takes(m message) bool {
	return (len(r.Kinds) == 0 || r.lists(m) || m.Kind == kindTest) && r.covers(m)
}

func (r Route) lists(m message) bool { return slices.Contains(r.Kinds, bell.Kind(m.Kind)) }

// covers reports whether the route's people may hear of the alert's subject.
func (r Route) covers(m message) bool {
	if len(r.Match) == 0 || m.Kind == kindTest {
		return true
	}
	return slices.ContainsFunc(r.Match, func(text string) bool {
		pattern, _ := naming.ParsePattern(text) // validate has checked it
		if m.Kind.Traits().Unnamed {
			return pattern == "*" || r.lists(m)
		}
		return pattern.Match(m.Subject)
	})
}

// label names the route's channels after its first pattern: shop_a for shop_a.*. It does not depend on an address or
// on the route's place in the list, so alerts that wait still find their channel after a change to either.
func (r Route) label() string {
	const most = 100
	var words []string
	if len(r.Match) > 0 {
		words = strings.FieldsFunc(r.Match[0], func(c rune) bool { return strings.ContainsRune(".* \t\n", c) })
	}
	label := strings.Join(words, "-")
	return cmp.Or(label[:min(len(label), most)], "all")
}

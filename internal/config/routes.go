package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/bell"
)

const besideRoutes = "directly under `alerts:`, beside `routes`"

var notRouteKeys = map[string]string{
	"url": underWebhook, "format": underWebhook, "smtp": underEmail, "from": underEmail, "to": underEmail,
	"heartbeat": besideRoutes, "mute": besideRoutes + "; a route has `kinds`",
}

// route reads an entry of `alerts.routes`. shared is the top-level `email`, or nil.
func (v value) route(shared *alert.Email) (route alert.Route) {
	var email value
	read := v.r.faultless(func() {
		v.fields([]field{
			{"match", into(&route.Match, each(value.namePattern))},
			{"kinds", into(&route.Kinds, each(value.sentKind))},
			{"webhook", func(v value) { route.Webhook, route.WebhookFormat = v.webhook() }},
			{"email", keep(&email)},
		}, notRouteKeys)
		route.Email = email.email()
	})
	for _, e := range v.entries() {
		// Elsewhere a key with no value takes its default. Here that would send every shop's alerts to one shop.
		if e.key == "match" && e.absent() {
			e.fail(`this is empty; write a pattern such as "shop_a.*", or remove the key to match everything`)
		}
	}
	switch e := route.Email; {
	case !read:
	case e == nil && route.Webhook == "":
		v.fail("this route leads nowhere; add `webhook` or `email`")
	case e == nil:
	case len(e.To) == 0:
		email.fail("there is no `to`; write the recipients, as in {to: [ops@example.com]}")
	case shared == nil && (e.SMTP == "" || e.From == ""):
		email.fail("write `smtp` and `from` here, or for all routes in an `email` %s", besideRoutes)
	}
	v.r.config.routePlaces = append(v.r.config.routePlaces, v.position())
	return route
}

func (v value) namePattern() string {
	return convert(v, `a pattern of names; write a name in lower case, with * for any part of it, such as "shop_a.*"`,
		func(s string) (string, bool) {
			pattern, err := naming.ParsePattern(s)
			return string(pattern), err == nil
		})
}

func (v value) sentKind() bell.Kind {
	text, ok := v.tryText()
	kind := bell.Kind(strings.ToUpper(strings.TrimSpace(text)))
	switch {
	case !ok, slices.Contains(alert.SentKinds(), kind):
	case slices.Contains(bell.Kinds, kind):
		v.fail("%s is only shown in the dashboard, and never sent; remove it", kind)
	default:
		var known []string
		for _, k := range alert.SentKinds() {
			known = append(known, string(k))
		}
		v.fail("unknown kind %s; %s", shown(v.node.Value), suggest("CRON_"+strings.TrimPrefix(string(kind), "CRON_"), known))
	}
	return kind
}

// routeAdvice finds the patterns and the kinds that will bring a route nothing.
func (c *Config) routeAdvice() (all []string) {
	for i, route := range c.Alerts.Routes {
		for _, pattern := range route.Match {
			if !c.hasAlertsFor(naming.Pattern(pattern)) {
				all = append(all, fmt.Sprintf("%s: no task, job type, pool or service here has a name like %s; "+
					"check the route's `match`, unless another host has them.", c.routePlaces[i], pattern))
			}
		}
		for _, kind := range route.Kinds {
			if slices.Contains(c.Alerts.Mute, kind) {
				all = append(all, fmt.Sprintf("%s: %s is muted, so this route does not get it either; take it out of `mute`.",
					c.routePlaces[i], kind))
			}
		}
	}
	return all
}

func (c *Config) hasAlertsFor(pattern naming.Pattern) bool {
	for d := range c.places {
		if d.kind != "source" && pattern.Match(d.name) {
			return true
		}
	}
	return pattern == "*"
}

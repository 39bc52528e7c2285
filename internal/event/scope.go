package event

import (
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
)

// KindsAboutAName lists the kinds that a token for some names can be told of. The others concern all of Belfry.
func KindsAboutAName() (named []string) {
	for _, kind := range kinds {
		if !kind.Traits().Unnamed {
			named = append(named, string(kind))
		}
	}
	return named
}

// beforeBlocker leads from a missed task to the step of its chain that held it up.
const beforeBlocker = ". It waits for "

// TextWithin is a notification's text without what it says of a task outside the scope.
func TextWithin(only naming.Scope, kind Kind, text string) string {
	missed, blocker, isBlocked := strings.Cut(text, beforeBlocker)
	name, _, _ := strings.Cut(blocker, ",")
	if kind != KindTaskMissed || !isBlocked || only.Has(name) {
		return text
	}
	return missed + "."
}

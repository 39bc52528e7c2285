package event

import (
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
)

// KindsAboutAName lists the kinds whose subject is a task, a queue, a job type, a service or
// a pool. Any other concerns all of Belfry, and is kept from a token that is limited to some names.
func KindsAboutAName() []string {
	return []string{
		string(KindItemFailed), string(KindItemRejected), string(KindJobFailed),
		string(KindTaskFailed), string(KindTaskMissed), string(KindTaskRecovered),
		string(KindQueueFailing), string(KindQueueBacklog), string(KindQueueRecovered),
		string(KindPoolDown), string(KindServiceDown), string(KindServiceRecovered),
	}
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

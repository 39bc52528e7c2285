// Package withhold takes out of a page's argument what the caller may not see, so
// that no template has to remember it. A type that gains error text, or a payload,
// output, result, param or key, gets a rule here.
package withhold

import (
	"strings"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// From returns value without what caller may not see. value itself is left as it is.
func From[T any](caller auth.Principal, value T) T {
	if !caller.May(auth.ReadData) {
		value = apply(dataRules, value)
	}
	if !caller.May(auth.ReadErrors) {
		value = apply(errorRules, value)
	}
	return value
}

// JobSearch keeps a search to what caller may see: the rest could be worked out by searching for guesses.
func JobSearch(caller auth.Principal, filter job.Filter) job.Filter {
	filter.SearchErrorsOnly = !caller.May(auth.ReadData)
	filter.SearchCodes = !caller.May(auth.ReadErrors)
	return filter
}

// ItemSearch is JobSearch for parked items.
func ItemSearch(caller auth.Principal, filter failure.Filter) failure.Filter {
	filter.SearchCodes = !caller.May(auth.ReadErrors)
	return filter
}

var dataRules = newRules(
	ruleFor(func(r *task.Run) {
		r.Result = nil
		r.Params = namesOnly(r.Params)
	}),
	ruleFor(func(p *task.Param) { p.Default = "" }),
	ruleFor(func(o *failure.Origin) { o.Params = namesOnly(o.Params) }),
	ruleFor(func(s *schedule.Schedule) { s.Payload = nil }),
	ruleFor(func(j *job.Job) {
		j.Payload = nil
		j.Result = nil
		replace(&j.UniqueKey, hiddenKey)
		replace(&j.OrderKey, hiddenKey)
	}),
	ruleFor(func(a *job.Attempt) { a.Output = "" }),
	ruleFor(func(r *bulk.Request) { r.Filter.Search = "" }),
)

var errorRules = newRules(
	ruleFor(runWithoutErrors),
	ruleFor(func(i *task.TriedItem) { replace(&i.Message, hiddenText) }),
	ruleFor(func(b *task.BackfillState) { replace(&b.Message, hiddenError) }),
	ruleFor(func(l *task.AppLockState) { replace(&l.Error, hiddenError) }),
	ruleFor(func(i *failure.Item) { replace(&i.LastError, codeOnly(i.Code)) }),
	ruleFor(func(a *failure.Attempt) { replace(&a.Message, hiddenText) }),
	ruleFor(func(g *failure.Group) { replace(&g.Example, hiddenError) }),
	ruleFor(func(s *failure.Streak) { replace(&s.LastError, hiddenError) }),
	ruleFor(func(j *job.Job) { replace(&j.LastError, codeOnly(j.Code)) }),
	ruleFor(func(a *job.Attempt) { replace(&a.Message, hiddenText) }),
	ruleFor(func(c *job.Cause) { replace(&c.Example, hiddenError) }),
	ruleFor(func(s *job.Stats) { replace(&s.LastError, hiddenError) }),
	ruleFor(func(s *service.Status) { replace(&s.LastError, hiddenError) }),
	ruleFor(func(s *pool.Status) { replace(&s.Down, hiddenError) }),
	ruleFor(func(r *bulk.Request) { r.Filter.CauseText = "" }),
	ruleFor(notificationWithoutError),
)

const (
	hiddenKey   = "hidden"
	hiddenError = "the error's text is for operators"
	// hiddenText stands where a page shows the code beside it.
	hiddenText = "The text is for operators."
)

// replace leaves an empty text empty, since pages tell by that whether there is one.
func replace(text *string, with string) {
	if *text != "" {
		*text = with
	}
}

func codeOnly(code string) string {
	if code == "" {
		return hiddenError
	}
	return "error code " + code
}

// runWithoutErrors also drops the message of a run that did not fail, which can quote an item's or a service's error.
func runWithoutErrors(r *task.Run) {
	replace(&r.Warning, "It has a warning, whose text is for operators.")
	if r.Status == task.Failed {
		r.Message = codeOnly(r.Code)
	} else {
		r.Message = ""
	}
}

// notificationWithoutError relies on an event's putting the error last, after a colon.
func notificationWithoutError(n *bell.Notification) {
	if what, _, found := strings.Cut(n.Text, ": "); found && hasError(n.Kind) {
		n.Text = what + ": " + hiddenError
	}
}

// hasError is true of a kind that it does not know.
func hasError(kind bell.Kind) bool {
	return event.Kind(kind) != event.KindQueueBacklog && event.Kind(kind) != event.KindHoldExpired
}

func namesOnly(params map[string]string) map[string]string {
	names := map[string]string{}
	for name := range params {
		names[name] = ""
	}
	return names
}

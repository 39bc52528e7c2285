package views

import (
	"time"

	"github.com/a-h/templ"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/hold"
)

// Frame is what every page knows about the request that it answers.
type Frame struct {
	Prefix  string // the path Belfry is served under, such as "/belfry"; "" at the root
	URL     string // this page's path and query, without Prefix
	Section Section
	User    string // "" when nobody is signed in
	Role    auth.Role
	MayAct  bool // false hides every control that changes something, and output and results
	Unread  int
	Flash   Flash
	Overdue []node.Member // the other nodes that have missed heartbeats
	Hold    *hold.Hold    // nil unless work is on hold
	Now     time.Time
	Zone    *time.Location // nil means UTC

	SignedOn    bool // the user came by single sign-on
	HasSignOn   bool // a provider is configured
	NoPasswords bool // it is the only way in
}

// Section is the entry of the navigation that a page belongs to.
type Section string

// The sections. The zero value marks none.
const (
	SectionOverview      Section = "overview"
	SectionTasks         Section = "tasks"
	SectionRuns          Section = "runs"
	SectionTimeline      Section = "timeline"
	SectionJobs          Section = "jobs"
	SectionSchedules     Section = "schedules"
	SectionServices      Section = "services"
	SectionParked        Section = "parked"
	SectionLocks         Section = "locks"
	SectionNotifications Section = "notifications"
	SectionNodes         Section = "nodes"
	SectionAudit         Section = "audit"
	SectionUsers         Section = "users"
	SectionAccount       Section = "account"
)

// Flash tells the user what their last action did. With no Text it is not shown.
type Flash struct {
	Tone     Tone
	Text     string
	Link     string // an optional path, without the prefix
	LinkText string
}

// Tone is how good or bad a thing is. It picks a colour and a shape.
type Tone string

// The tones. The zero value is neutral.
const (
	Neutral Tone = ""
	Good    Tone = "good"
	Busy    Tone = "busy"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// href turns a path of this package into a link that works under the prefix.
func (f Frame) href(path string) templ.SafeURL {
	return templ.URL(f.Prefix + path)
}

package alert

import (
	"strings"
	"unicode"

	"github.com/belfry-cron/belfry/internal/event"
)

// kindTest is the kind of a test alert, which is no notification.
const kindTest event.Kind = "CRON_ALERT_TEST"

// message is an alert, and the payload of its jobs. It holds no URL or password of its channel.
type message struct {
	Kind    event.Kind `json:"kind"`
	Subject string     `json:"subject"`
	// Message may hold any text of an action's.
	Message string `json:"message"`
	URL     string `json:"url"`
	// Count is the number of notifications that it stands for.
	Count int64 `json:"count"`
	// OnlyTo is set for the recipients that a mail server deferred while it took the e-mail for others.
	OnlyTo []string `json:"only_to,omitempty"`
	// NotTo has the recipients who get the alert through another channel.
	NotTo []string `json:"not_to,omitempty"`
}

func (m message) title() string {
	if m.Kind == kindTest {
		return "Test alert"
	}
	return m.Kind.Traits().Title
}

// line is the text with no line break or other control character.
func (m message) line() string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(m.Message, isGap), " ")
}

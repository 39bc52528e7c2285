package alert

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/belfry-cron/belfry/runner/bell"
)

// kindTest is the kind of a test alert, which never is in the bell.
const kindTest bell.Kind = "CRON_ALERT_TEST"

var titles = map[bell.Kind]string{
	bell.ItemFailed:    "Items keep failing",
	bell.ItemRejected:  "Items rejected",
	bell.TaskFailed:    "Task failed",
	bell.TaskMissed:    "Task missed",
	bell.TaskRecovered: "Task recovered",
	bell.JobFailed:     "Jobs failed",
	kindTest:           "Test alert",
}

// message is an alert, and the payload of its jobs. It says nothing of where it goes.
type message struct {
	Kind    bell.Kind `json:"kind"`
	Subject string    `json:"subject"`
	// Message may hold any text of an action's.
	Message string `json:"message"`
	URL     string `json:"url"`
	// Count is the number of notifications that it stands for.
	Count int64 `json:"count"`
}

func (m message) title() string { return cmp.Or(titles[m.Kind], string(m.Kind)) }

// line is the text with no line break or other control character.
func (m message) line() string {
	return strings.Join(strings.FieldsFunc(m.Message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

package crontab

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

type variable struct{ name, value string }

var (
	assignment   = regexp.MustCompile(`^([^ \t=]+)[ \t]*=[ \t]*(.*)$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	expandable   = regexp.MustCompile(`\$[{A-Za-z_(]|(^|:)~/`)
	lateComment  = regexp.MustCompile(`[ \t]#`)
)

// assign sets a variable for the lines below.
func (p *parser) assign(written, text string) error {
	name, _ := unquote(written)
	value, closed := unquote(text)
	if !closed {
		return fmt.Errorf("the value of %.40q opens a quote that does not close at the end of the line", name)
	}
	switch {
	case !variableName.MatchString(name) || len(name) > 255:
		p.warn("%.40q was left out: the name of a variable is up to 255 letters, digits and _", name)
		return nil
	case name == "LOGNAME":
		p.warn("LOGNAME was left out, as cron does not let a crontab set it")
		return nil
	case value == "":
	case name == "CRON_TZ":
		if _, err := time.LoadLocation(value); err != nil || value == "Local" || strings.TrimSpace(value) != value {
			return fmt.Errorf("CRON_TZ: %.60q is not a time zone; write its IANA name, such as Europe/Prague or UTC", value)
		}
		p.warn("the tasks below are scheduled in %s, as by cronie; "+
			"Debian's cron ignores CRON_TZ, so if that ran them, remove their `timezone`", value)
	case name == "TZ":
		p.warn("TZ reaches the commands and, as under cron, does not move their schedules; `timezone` does")
	case name == "MAILTO":
		p.warn("MAILTO sends nothing: output goes to the history, and `alerts.email` mails you about failures")
	case name == "RANDOM_DELAY":
		p.warn("RANDOM_DELAY delays nothing: tasks start on time")
	case expandable.MatchString(value):
		p.warn("cron does not expand the $ or ~ in %s, so it stays as written", name)
	case value == text && lateComment.MatchString(value):
		p.warn("to cron the # and what follows are part of the value of %s, so they stay", name)
	}
	p.variables = withVariable(p.variables, variable{name, value})
	return nil
}

// withVariable returns a new slice, since earlier entries keep the one that they have.
func withVariable(variables []variable, added variable) []variable {
	others := slices.DeleteFunc(slices.Clone(variables), func(v variable) bool { return v.name == added.name })
	return append(others, added)
}

// unquote drops a pair of quotes around the whole text.
func unquote(text string) (inner string, closed bool) {
	if strings.IndexAny(text, `"'`) != 0 {
		return text, true
	}
	if len(text) < 2 || text[len(text)-1] != text[0] {
		return text, false
	}
	return text[1 : len(text)-1], true
}

func valueOf(variables []variable, name string) string {
	for _, v := range variables {
		if v.name == name {
			return v.value
		}
	}
	return ""
}

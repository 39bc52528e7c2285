package crontab

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/belfry-cron/belfry/runner/schedule"
)

// Call is a task that an outside cron is expected to start.
type Call struct {
	Task string
	URL  string // with no query
	Spec schedule.Spec
	Zone *time.Location
}

// Target says where an exported crontab will run.
type Target struct {
	Zone *time.Location // of cron's clock
	// HeaderFile holds the Authorization header, so that neither the crontab nor
	// ps shows the token. A relative path starts at the home folder, as cron does.
	HeaderFile string
	Now        time.Time
}

// Export makes a crontab with a curl line for each call that cron can schedule.
func Export(calls []Call, to Target) (Result, error) {
	var result Result
	zones := map[string]string{} // lines by their CRON_TZ, which is empty for cron's own zone
	for _, c := range calls {
		if strings.ContainsFunc(c.URL+to.HeaderFile, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
			return Result{}, errors.New(
				"base_url and the header file's name cannot hold a backslash or a control character in a crontab")
		}
		command := fmt.Sprintf("curl -fsSg -m 60 -o /dev/null -H %s %s", quote("@"+to.HeaderFile), quote(c.URL+"?wait=0"))
		fields, ok := cronFields(c.Spec)
		if !ok {
			result.Warnings = append(result.Warnings,
				fmt.Sprintf("%s has no line: cron cannot say %q; change its `expect`, or make that a `schedule`",
					c.Task, c.Spec))
			zones[""] += fmt.Sprintf("\n# %s has no line: cron cannot say %q.\n", c.Task, c.Spec)
			continue
		}
		var zone string
		if !sameTimes(c, to) {
			zone = c.Zone.String()
			result.Warnings = append(result.Warnings,
				fmt.Sprintf("%s is due by the clock of %s, and cron's is taken to be %s (see --tz); "+
					"its line is under CRON_TZ, which cronie obeys and Debian's cron ignores", c.Task, zone, to.Zone))
		}
		zones[zone] += fmt.Sprintf("\n# %s: %s\n%s %s\n", c.Task, c.Spec.Words(), fields, strings.ReplaceAll(command, "%", `\%`))
		result.Tasks++
	}
	result.Text = fmt.Sprintf("# Starts Belfry's tasks. For a cron whose clock is in %s.\n"+
		"# The token is in %s; `belfry export crontab --header` prints that file.\n%s", to.Zone, to.HeaderFile, zones[""])
	delete(zones, "")
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		result.Text += fmt.Sprintf("\n# Debian's cron ignores CRON_TZ, and would start these at the wrong time.\n"+
			"CRON_TZ=%s\n%s", zone, zones[zone])
	}
	if len(zones) > 0 {
		result.Text += fmt.Sprintf("\nCRON_TZ=%s\n", to.Zone)
	}
	return result, nil
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

const cronValue = `(\d+|sun|mon|tue|wed|thu|fri|sat|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`

// portable matches one part of a field that every cron reads.
var portable = regexp.MustCompile(`^(@\w+|` + cronValue + `|(\*|` + cronValue + `-` + cronValue + `)(/\d+)?)$`)

// cronFields says a schedule as cron would, if it can.
func cronFields(spec schedule.Spec) (string, bool) {
	text := strings.Join(strings.Fields(strings.ToLower(spec.String())), " ")
	if !isInterval(spec) {
		parts := strings.Fields(strings.ReplaceAll(text, ",", " "))
		return text, !slices.ContainsFunc(parts, func(part string) bool { return !portable.MatchString(part) })
	}
	const day = 24 * time.Hour
	start := time.Unix(0, 0)
	switch every := spec.Next(start, time.UTC).Sub(start); {
	case every == day:
		return "0 0 * * *", true
	case every == 7*day:
		return "0 0 * * 0", true
	case every%time.Hour == 0 && day%every == 0:
		return fmt.Sprintf("0 */%d * * *", every/time.Hour), true
	case every%time.Minute == 0 && time.Hour%every == 0:
		return fmt.Sprintf("*/%d * * * *", every/time.Minute), true
	}
	return "", false
}

func isInterval(spec schedule.Spec) bool {
	return strings.Contains(strings.ToLower(spec.String()), "every")
}

// sameTimes reports whether cron's clock gives the task's own due times through the coming year.
func sameTimes(c Call, to Target) bool {
	if isInterval(c.Spec) || c.Zone.String() == to.Zone.String() {
		return true
	}
	// The step shares no factor with 24, so the samples fall on every hour of the day.
	for at := to.Now; at.Before(to.Now.AddDate(1, 0, 0)); at = at.Add(7 * time.Hour) {
		if !c.Spec.Next(at, c.Zone).Equal(c.Spec.Next(at, to.Zone)) {
			return false
		}
	}
	return true
}

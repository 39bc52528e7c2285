package schedule

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/belfry-cron/belfry/internal/duration"
)

const (
	maxExpression = 500
	forms         = `write five cron fields such as "30 3 * * *", a name such as @daily, or an interval such as "every 4m"`
)

var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.DowOrDom | cron.StepWildcard | cron.LenientSteps | cron.Extended)

var named = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// field is one of cron's five.
type field int

const (
	minute field = iota
	hour
	dayOfMonth
	month
	dayOfWeek
)

var fields = [...]struct {
	name, values string
	low, high    int
}{
	minute:     {"minute", "0 to 59", 0, 59},
	hour:       {"hour", "0 to 23", 0, 23},
	dayOfMonth: {"day of the month", "1 to 31, or L for the last", 1, 31},
	month:      {"month", "1 to 12, or jan to dec", 1, 12},
	dayOfWeek:  {"day of the week", "0 to 7 (both are Sunday), or sun to sat", 0, 6},
}

// Parse reads five cron fields, which mean what they mean to Debian's cron, a
// name such as @daily, or an interval such as "every 4m".
func Parse(expr string) (Spec, error) {
	spec, err := parse(strings.ToLower(expr))
	if err != nil {
		return Spec{}, fmt.Errorf("%.80q is not a schedule: %w", expr, err)
	}
	spec.text = strings.TrimSpace(expr)
	return spec, nil
}

func parse(expr string) (Spec, error) {
	words := strings.Fields(expr)
	switch {
	case len(words) == 0:
		return Spec{}, errors.New(forms)
	case len(expr) > maxExpression:
		return Spec{}, fmt.Errorf("it is over the limit of %d characters", maxExpression)
	case strings.HasPrefix(words[0], "tz="), strings.HasPrefix(words[0], "cron_tz="):
		return Spec{}, errors.New("a time zone is not part of it; set timezone beside it")
	case words[0] == "every", words[0] == "@every":
		return parseInterval(words[1:])
	case words[0] == "@reboot":
		return Spec{}, errors.New("@reboot names no time; call `belfry run` from whatever starts the host's services")
	case len(words) == 1 && named[words[0]] != "":
		return parseFields(strings.Fields(named[words[0]]))
	case strings.HasPrefix(words[0], "@"):
		return Spec{}, errors.New("a name stands alone, and is @hourly, @daily, @weekly, @monthly or @yearly")
	case len(words) == 1:
		return Spec{}, errors.New(forms)
	case len(words) < len(fields):
		const five = "minute, hour, day of the month, month, day of the week"
		return Spec{}, fmt.Errorf("it has %d fields and needs five: %s", len(words), five)
	case len(words) > len(fields):
		const hint = `for seconds write "every 30s"`
		return Spec{}, fmt.Errorf("it has %d fields and needs five, with no seconds, year or command; %s", len(words), hint)
	}
	return parseFields(words)
}

func parseInterval(words []string) (Spec, error) {
	every, ok := duration.Parse(strings.Join(words, " "))
	if !ok {
		return Spec{}, errors.New("after every, write a length of time such as 90s, 4m, 1h30m or 7d")
	}
	if every < time.Second {
		return Spec{}, errors.New("the shortest interval is 1s")
	}
	return Spec{every: every.Truncate(time.Microsecond)}, nil
}

func parseFields(words []string) (Spec, error) {
	for i, word := range words {
		for part := range strings.SplitSeq(word, ",") {
			if err := field(i).check(part); err != nil {
				return Spec{}, err
			}
		}
	}
	calendar, err := calendarOf(words)
	if err != nil {
		return Spec{}, err
	}
	if calendar.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Spec{}, fmt.Errorf("day %s never comes in month %s", words[dayOfMonth], words[month])
	}
	starred := func(f field) bool { return words[f][0] == '*' }
	return Spec{
		calendar:     calendar,
		followsClock: starred(minute) || starred(hour),
		eitherDay:    !starred(dayOfMonth) && !starred(dayOfWeek),
	}, nil
}

func calendarOf(words []string) (*cron.SpecSchedule, error) {
	parsed, err := parser.Parse(strings.Join(words, " "))
	if err != nil {
		return nil, err
	}
	calendar := *parsed.(*cron.SpecSchedule)
	calendar.Location = time.UTC
	calendar.MaxSearchYears = horizon
	return &calendar, nil
}

// check says what is wrong with one part of a field's list. It also refuses
// what the parser would take and Debian's cron would not.
func (f field) check(part string) error {
	name := fields[f].name
	span, step, stepped := strings.Cut(part, "/")
	if n, err := strconv.Atoi(step); stepped && (err != nil || n < 1) {
		return fmt.Errorf("the step of the %s %.20q must be a number from 1 up", name, part)
	}
	_, err := f.alone(part)
	if err != nil || part == "" || strings.Contains(part, "?") || strings.Contains(part, "*-") {
		return fmt.Errorf("the %s cannot be %.20q: use *, or %s", name, part, fields[f].values)
	}
	from, to, _ := strings.Cut(span, "-")
	low, lowOK := f.number(from)
	high, highOK := f.number(to)
	if !lowOK || !highOK || low <= high {
		return nil
	}
	instead := fmt.Sprintf("%d-%d,%d-%d", low, fields[f].high, fields[f].low, high)
	if f == dayOfWeek && high == 0 {
		instead = fmt.Sprintf("%d-7", low)
	}
	return fmt.Errorf("the range %s of the %s runs backwards; write %s", span, name, instead)
}

// alone parses a text as this field, with stars for the others.
func (f field) alone(text string) (*cron.SpecSchedule, error) {
	words := slices.Repeat([]string{"*"}, len(fields))
	words[f] = text
	return calendarOf(words)
}

// number reads one value, in digits or by its name.
func (f field) number(text string) (int, bool) {
	if n, err := strconv.Atoi(text); err == nil {
		return n, true
	}
	calendar, err := f.alone(text)
	if err != nil || f.mask(calendar) == 0 {
		return 0, false
	}
	return bits.TrailingZeros64(f.mask(calendar)), true
}

func (f field) mask(c *cron.SpecSchedule) uint64 {
	return [...]uint64{c.Minute, c.Hour, c.Dom, c.Month, c.Dow}[f]
}

package task

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
)

const maxParam = 4 << 10

// Errors of a request that led to no run.
var (
	ErrUnknown      = errors.New("no such task")
	ErrInvalidDate  = errors.New("invalid date")
	ErrInvalidParam = errors.New("invalid param")
	// ErrUnavailable says that the database is down or overloaded, or the node is shutting down.
	ErrUnavailable = errors.New("unavailable")
)

// ErrorCode names an error as the trigger URL and the API do.
func ErrorCode(err error) string {
	switch {
	case errors.Is(err, ErrUnknown):
		return "unknown_task"
	case errors.Is(err, ErrInvalidDate):
		return "invalid_date"
	case errors.Is(err, ErrInvalidParam):
		return "invalid_param"
	case errors.Is(err, ErrRunNotFound), errors.Is(err, ErrBackfillNotFound), errors.Is(err, ErrRetryNotFound):
		return "not_found"
	case errors.Is(err, ErrNotRunning):
		return "not_running"
	case errors.Is(err, holdstate.ErrEnvironment):
		return "wrong_environment"
	case errors.Is(err, ErrUnavailable), db.IsUnavailable(err):
		return "unavailable"
	default:
		return "internal"
	}
}

// Trigger is what started a run.
type Trigger string

// The triggers.
const (
	Cron     Trigger = "cron"   // the trigger URL
	Manual   Trigger = "manual" // a button in the dashboard
	Schedule Trigger = "schedule"
	CLI      Trigger = "cli"
	API      Trigger = "api" // the HTTP API or Go code
	Backfill Trigger = "backfill"
)

// Request asks for a run.
type Request struct {
	// Task is its name, in any letter case.
	Task string
	// Trigger is API unless set, and Backfill with Through.
	Trigger Trigger
	// Who is the person or program that asks.
	Who string
	// Date is the business date, YYYY-MM-DD: today, or the task's Dates, unless set.
	Date string
	// Through makes the request a backfill from Date to this day. It holds the
	// lock throughout and stops at the first error. The same request again
	// resumes it there.
	Through string
	// Progress, if set, is called after each day, from another goroutine.
	Progress func(Progress)
	// Params replace the defaults of declared params.
	Params map[string]string
	// Force passes a hold, the guard, a finished date and unfinished predecessors.
	Force bool
}

// byHand reports whether a person asked, which runs a paused task too.
func (r Request) byHand() bool {
	return r.Trigger == Manual || r.Trigger == CLI || r.Trigger == Backfill
}

// holder tells others who has the task's lock.
func (r Request) holder() string {
	text := map[Trigger]string{
		Cron: "cron's trigger", Manual: "Run now", Schedule: "the schedule",
		CLI: "the command line", API: "the API", Backfill: "a backfill", After: "the chain",
	}[r.Trigger] + " of " + r.Task
	if r.Who != "" && r.Who != string(r.Trigger) {
		text += " (" + r.Who + ")"
	}
	return text
}

// stillDeclared drops the stored params that the task no longer has.
func (t Task) stillDeclared(params map[string]string) map[string]string {
	maps.DeleteFunc(params, func(name, _ string) bool {
		_, declared := t.Params[name]
		return !declared
	})
	return params
}

func (t Task) completeParams(given map[string]string) (map[string]string, error) {
	declared := slices.Sorted(maps.Keys(t.Params))
	for name := range given {
		if _, ok := t.Params[name]; ok {
			continue
		}
		if len(declared) == 0 {
			return nil, fmt.Errorf("%w %.40q: %s takes none", ErrInvalidParam, name, t.Name)
		}
		return nil, fmt.Errorf("%w %.40q: %s takes %s", ErrInvalidParam, name, t.Name, strings.Join(declared, ", "))
	}
	params := map[string]string{}
	for _, name := range declared {
		value, ok := given[name]
		if !ok {
			value = t.Params[name].Default
		}
		if err := t.Params[name].check(name, value); err != nil {
			return nil, err
		}
		params[name] = value
	}
	return params, nil
}

func (p Param) check(name, value string) error {
	switch {
	case len(value) > maxParam:
		return fmt.Errorf("%w %s: it is over the limit of 4 KiB", ErrInvalidParam, name)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return fmt.Errorf("%w %s: it must be UTF-8 text", ErrInvalidParam, name)
	case p.Pattern == nil:
		return nil
	}
	whole, err := regexp.Compile(`\A(?:` + p.Pattern.String() + `)\z`)
	if err != nil || !whole.MatchString(value) {
		return fmt.Errorf("%w %s: %.40q does not match %s", ErrInvalidParam, name, value, p.Pattern)
	}
	return nil
}

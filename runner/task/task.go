package task

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/rename"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/lock"
)

const defaultTimeout = time.Hour

// Task describes a task. Only Name and Action are required.
type Task struct {
	// Name is lower-case letters, digits, _ and -, in parts joined by dots.
	Name        string
	Description string
	Action      action.Action
	// RenamedFrom is the name that it had before. Defining it carries over that name's history and state.
	RenamedFrom string
	// Items makes the task run its action once for each selected row.
	Items *Items
	// Service names the service that the action calls, which must be defined first.
	Service string
	// RunsOn keeps the task to the nodes with this label. A trigger on another node is carried to one of them.
	RunsOn string
	// Params are the values that a trigger may set.
	Params map[string]Param
	// Timeout bounds a run: an hour unless set. [action.NoTimeout] lifts it.
	Timeout time.Duration
	// Location decides what today's date is: the runner's unless set.
	Location *time.Location

	// Lock is shared with every task that names the same: cron.<Name> unless set.
	Lock string
	// LockTTL is how long the lock's row outlives a holder that stopped renewing it.
	LockTTL time.Duration
	// AppLock is taken as well, to exclude the application's own code.
	AppLock *lock.AppLock
	// SkipOnLockError skips a run for which neither layer of the lock works.
	// Without it the task runs unlocked and the run says so.
	SkipOnLockError bool
	// AtMostOncePer is the guard: it lets one run through in that time.
	AtMostOncePer time.Duration

	// OncePerDate keeps a business date from running again.
	OncePerDate Once
	// Dates turns a trigger with no date into one run for each of those days.
	Dates Span
	// AlertAfter is the failure in a row that sends a notification: the first unless set.
	AlertAfter int

	// After names the tasks that this one follows. Runner.Serve and Runner.Tick start it for
	// a business date each time that all of them have finished that date since it last did so.
	After []string
	// Retries are the delays after which a failed run that After started is run again. A schedule's take their place.
	Retries []time.Duration

	// MaxBatches bounds the batches of items in a run, or the repeats of an
	// action that answers "more": one unless set, or no limit with a TimeBudget
	// or OncePerDate.
	MaxBatches int
	// TimeBudget is the time after which a run starts no further batch.
	TimeBudget time.Duration
}

// Param declares a value that a trigger may set.
type Param struct {
	Default string
	// Pattern, if set, must match the whole value.
	Pattern *regexp.Regexp
}

var paramPattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// LockName is the name of the lock that the task's runs take.
func (t Task) LockName() string { return strings.ToLower(cmp.Or(t.Lock, "cron."+t.Name)) }

// Validate says why the task cannot be defined.
func (t Task) Validate() error {
	if err := naming.Check(t.Name); err != nil {
		return err
	}
	if err := t.validateSettings(); err != nil {
		return fmt.Errorf("task %s: %w", t.Name, err)
	}
	return nil
}

func (t Task) validateSettings() error {
	if err := (rename.Pair{Old: t.RenamedFrom, New: t.Name}).Validate(); err != nil {
		return err
	}
	switch {
	case t.Action == nil:
		return errors.New("it needs an action")
	case t.LockTTL < 0 || t.AtMostOncePer < 0 || t.TimeBudget < 0 || t.MaxBatches < 0 || t.AlertAfter < 0:
		return errors.New("lock_ttl, at_most_once_per, time_budget, max_batches and alert_after cannot be negative")
	case !slices.Contains([]Once{"", OnceAny, OnceSuccess}, t.OncePerDate):
		return fmt.Errorf("once_per_date is %s or %s", OnceAny, OnceSuccess)
	case !slices.Contains([]Span{"", Yesterday, PreviousWeek, PreviousMonth}, t.Dates):
		return fmt.Errorf("dates is %s, %s or %s", Yesterday, PreviousWeek, PreviousMonth)
	case t.AppLock != nil && (t.AppLock.Source == nil || !t.AppLock.Source.IsMySQL()):
		return errors.New("app_lock needs a MySQL source, since it is a GET_LOCK name")
	case t.AppLock != nil && (t.AppLock.Name == "" || utf8.RuneCountInString(t.AppLock.Name) > db.MaxServerLockName):
		return fmt.Errorf("the name of app_lock has 1 to %d characters", db.MaxServerLockName)
	}
	if err := lock.CheckName(t.LockName()); err != nil {
		return err
	}
	if err := naming.CheckLabel(t.RunsOn); err != nil && t.RunsOn != "" {
		return fmt.Errorf("runs_on: %w", err)
	}
	if err := t.validateAfter(); err != nil {
		return err
	}
	variables := map[string]bool{}
	for name, param := range t.Params {
		if variables[strings.ToUpper(name)] {
			return fmt.Errorf("two params are named %s but for letter case, and would be one variable to a command", name)
		}
		variables[strings.ToUpper(name)] = true
		if !paramPattern.MatchString(name) || slices.Contains(naming.ReservedParams, strings.ToLower(name)) {
			reserved := strings.Join(naming.ReservedParams, ", ")
			return fmt.Errorf("a param cannot be named %q: use letters, digits and _, and none of %s", name, reserved)
		}
		// An empty default that its pattern refuses makes the param required.
		if err := param.check(name, param.Default); err != nil && param.Default != "" {
			return err
		}
	}
	if t.Items != nil {
		return t.Items.validate()
	}
	return nil
}

func (t Task) withDefaults(location *time.Location) Task {
	t.Location = cmp.Or(t.Location, location)
	t.Timeout = cmp.Or(t.Timeout, defaultTimeout)
	if t.Items != nil {
		items := *t.Items
		items.Batch = cmp.Or(items.Batch, defaultBatch)
		items.Concurrency = max(items.Concurrency, 1)
		items.Timeout = cmp.Or(items.Timeout, defaultItemTimeout)
		policy := items.policy().WithDefaults()
		items.Backoff = policy.Backoff
		items.ExhaustedAfter = policy.ExhaustedAfter
		items.GiveUpAfter = policy.GiveUpAfter
		t.Items = &items
	}
	return t
}

func (t Task) actions() []action.Action {
	if t.Items == nil {
		return []action.Action{t.Action}
	}
	return []action.Action{t.Action, t.Items.Done}
}

// mayGoOn reports whether a run may start another batch.
func (t Task) mayGoOn(batches int, elapsed time.Duration) bool {
	if t.TimeBudget > 0 && elapsed >= t.TimeBudget {
		return false
	}
	if t.MaxBatches > 0 {
		return batches < t.MaxBatches
	}
	return t.TimeBudget > 0 || t.OncePerDate != ""
}

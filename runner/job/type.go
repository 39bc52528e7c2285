package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/rename"
	"github.com/belfry-cron/belfry/internal/trouble"
	"github.com/belfry-cron/belfry/runner/action"
)

const (
	defaultPriority    = 100
	defaultMaxAttempts = 10
	defaultTimeout     = 5 * time.Minute
	defaultGiveUpAfter = 24 * time.Hour
	maxPriority        = 255
)

// Type describes a kind of job. Only Name and Action are required.
type Type struct {
	// Name is lower-case letters, digits, _ and -, in parts joined by dots.
	Name        string
	Description string
	Action      action.Action
	// RunsOn keeps its jobs to the nodes with this label. Any node can add them.
	RunsOn string
	// RenamedFrom is the name that it had before. Defining it carries over that name's jobs, and requests for it.
	RenamedFrom string
	// Priority is 0 to 255, lower first: 100 unless set.
	Priority *int
	// MaxAttempts is 10 unless set.
	MaxAttempts int
	// Backoff is the delay after each failure, the last one repeating. Unless
	// set it doubles from a minute to an hour.
	Backoff []time.Duration
	// Timeout bounds an attempt: five minutes unless set. [action.NoTimeout] lifts it.
	Timeout time.Duration
	// Concurrency bounds the jobs of this type that are processing, across all nodes.
	Concurrency int
	// Service names the service that each attempt calls, which must be defined first.
	Service string
	// Unique makes the payload the unique key, whatever its key order or spacing.
	Unique bool
	// GiveUpAfter is how long a job may keep answering [action.Later] before that counts as an error: 24 hours unless set.
	GiveUpAfter time.Duration
	// FailingAfter is how many first attempts must fail in a row before a notification: 20 unless set, or [NoAlert].
	FailingAfter int
	// AlertWait is how long a due job may wait before a notification: an hour unless set, or [NoAlert].
	AlertWait time.Duration
}

// Validate says why the type cannot be defined.
func (t Type) Validate() error {
	if err := naming.Check(t.Name); err != nil {
		return err
	}
	var err error
	switch {
	case t.Action == nil:
		err = errors.New("it needs an action")
	case t.MaxAttempts < 0 || t.Concurrency < 0 || slices.ContainsFunc(t.Backoff, func(d time.Duration) bool { return d < 0 }):
		err = errors.New("max_attempts, concurrency and backoff cannot be negative")
	case t.GiveUpAfter < 0:
		err = errors.New("give_up_after cannot be negative")
	case t.FailingAfter < NoAlert || t.AlertWait < NoAlert:
		err = errors.New("failing_after and alert_wait cannot be negative; NoAlert turns them off")
	case t.RunsOn != "" && naming.CheckLabel(t.RunsOn) != nil:
		err = fmt.Errorf("runs_on: %w", naming.CheckLabel(t.RunsOn))
	default:
		err = errors.Join(checkPriority(t.Priority), rename.Pair{Old: t.RenamedFrom, New: t.Name}.Validate())
	}
	if err != nil {
		return fmt.Errorf("job type %s: %w", t.Name, err)
	}
	return nil
}

func checkPriority(priority *int) error {
	if priority != nil && (*priority < 0 || *priority > maxPriority) {
		return fmt.Errorf("priority is 0 to %d, not %d", maxPriority, *priority)
	}
	return nil
}

func (t Type) withDefaults() Type {
	t.Priority = new(*cmp.Or(t.Priority, new(defaultPriority)))
	t.MaxAttempts = cmp.Or(t.MaxAttempts, defaultMaxAttempts)
	t.GiveUpAfter = cmp.Or(t.GiveUpAfter, defaultGiveUpAfter)
	t.FailingAfter = cmp.Or(t.FailingAfter, trouble.DefaultFailingAfter)
	t.AlertWait = cmp.Or(t.AlertWait, defaultAlertWait)
	t.Timeout = cmp.Or(t.Timeout, defaultTimeout)
	if len(t.Backoff) == 0 {
		t.Backoff = []time.Duration{
			time.Minute, 2 * time.Minute, 4 * time.Minute, 8 * time.Minute, 16 * time.Minute, 32 * time.Minute, time.Hour,
		}
	}
	return t
}

func (t Type) delayAfter(attempt int64) time.Duration {
	return t.Backoff[min(int(attempt), len(t.Backoff))-1]
}

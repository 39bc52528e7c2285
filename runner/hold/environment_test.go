package hold_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAnotherEnvironmentIsRefusedUntilItAdopts(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, nameless *runnertest.Node) {
		ctx := t.Context()
		open := func(environment string) (*runner.Runner, error) {
			options := runner.Options{Database: nameless.Address, Environment: environment, Clock: nameless.Clock.Now}
			r, err := runner.Open(ctx, options)
			if err == nil {
				t.Cleanup(func() { _ = r.Close() })
			}
			return r, err
		}
		nameless.Define(task.Task{Name: "feed", Action: runnertest.Nothing})
		nameless.Must(nameless.Jobs.Define(ctx, job.Type{Name: "mail", Action: runnertest.Nothing}))
		enqueue(t, nameless, "mail", 1)
		_, err := open("production")
		nameless.Must(err)

		for environment, named := range map[string]string{"": "none", "staging": `"staging"`} {
			_, err := open(environment)
			want := `belongs to "production", and this process has ` + named
			if !errors.Is(err, hold.ErrEnvironment) || !strings.Contains(err.Error(), want) {
				t.Errorf("opening as %s: %v", named, err)
			}
		}
		started, err := nameless.Jobs.Work(ctx, 1)
		nameless.Must(err)
		equal(t, "jobs of a node that was already open", 0, started)
		_, err = nameless.Tasks.Run(ctx, task.Request{Task: "feed", Force: true})
		equal(t, "its forced run is refused", true, errors.Is(err, task.ErrUnavailable))

		former, err := hold.Adopt(ctx, nameless.Address, "staging", "vera")
		nameless.Must(err)
		equal(t, "former", "production", former)
		staging, err := open("staging")
		nameless.Must(err)
		h, err := staging.Hold.Begin(ctx, hold.Request{For: time.Minute})
		nameless.Must(err)
		equal(t, "the end of the hold, after a second one", nil, h.Until)
	})
}

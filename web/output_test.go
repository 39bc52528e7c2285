package web

import (
	"fmt"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestThePageShowsOutputAsATerminalWouldAndTheAPIAsItWas(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const script = `printf '1 of 9\r9 of 9\n\033[31mbank is closed\033[0m\n' >&2; exit 1`
		s.define(task.Task{Name: "bank", Action: action.Command{Script: script}})
		run, err := s.runner.Tasks.Run(t.Context(), task.Request{Task: "bank"})
		if err != nil || run.Message != "bank is closed" {
			t.Fatalf("the error is %q; %v", run.Message, err)
		}
		path := fmt.Sprint("/runs/", run.ID)

		s.signedIn(auth.Operator).get(path).want(200, "<code>9 of 9\nbank is closed\n</code>").without("\x1b")
		s.withToken(apiSecret).get("/api/v1"+path).want(200, `1 of 9\r9 of 9\n\u001b[31mbank is closed`)
	})
}

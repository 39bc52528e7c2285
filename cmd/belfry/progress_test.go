package main

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/runner/task"
)

func TestATerminalGetsABarThatFitsItsLine(t *testing.T) {
	for columns, want := range map[int]string{
		33: "~██░░░░░░ 1/4  running 2026-01-02\r~████░░░░ 2/4  through 2026-01-02\r" +
			"~2026-01-03  3/4  error: no (run 8)\n",
		5: "~ 1/4\r~ 2/4\r~2026-01-03  3/4  error: no (run 8)\n",
	} {
		var out strings.Builder
		p := &progress{out: &out, columns: columns, from: "2026-01-01", through: "2026-01-04"}
		p.start(task.Run{Date: "2026-01-02"})
		p.advance(task.Progress{Done: 2, Total: 4, Run: task.Run{ID: 7, Date: "2026-01-02", Status: task.OK}})
		p.advance(task.Progress{Done: 3, Total: 4, Run: task.Run{ID: 8, Date: "2026-01-03", Status: task.Failed, Message: "no"}})
		if got := strings.ReplaceAll(out.String(), eraseLine, "~"); got != want {
			t.Errorf("%d columns:\ngot  %q\nwant %q", columns, got, want)
		}
	}
}

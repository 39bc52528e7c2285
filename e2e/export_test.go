package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestAnExportedCrontabLineStartsItsTask(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		dbtest.Skip(t, "no curl; make test installs it")
	}
	s := newSQLiteSite(t)
	s.configure(`
tasks:
  logs.clean: {expect: "30 3 * * *", command: echo cleaned >>log}
`)
	n := s.serve()
	s.setenv("BELFRY_LISTEN", strings.TrimPrefix(n.url, "http://"))
	export := func(args ...string) string {
		text, err := s.command(t.Context(), append([]string{"export", "crontab", "--tz", "UTC"}, args...)...).Output()
		check(t, err)
		return string(text)
	}
	s.write(".belfry-cron-header", export("--header"))
	_, line, _ := strings.Cut(export(), "\n30 3 * * * ")

	cron := exec.CommandContext(t.Context(), "sh", "-c", line)
	cron.Dir = s.dir
	check(t, cron.Run())

	dbtest.Eventually(t, "the task to run", func() bool { return len(s.lines("log")) == 1 })
}

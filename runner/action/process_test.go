package action_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
)

// TestMain lets the test binary stand in for a Belfry that can be killed: it
// runs a command that leaves a child behind, and then one that goes on.
func TestMain(m *testing.M) {
	if dir := os.Getenv("ACTION_TEST_HOST"); dir != "" {
		for _, script := range []string{
			`(until [ -e go ] || [ ! -e left ]; do sleep 0.05; done; echo still here && echo 1 >wrote) & echo $! >left`,
			`trap '' TERM; sleep 60 & echo $! >running; wait`,
		} {
			action.Command{Dir: dir, Script: "touch left; " + script}.Do(context.Background(), action.Input{})
		}
		return
	}
	m.Run()
}

// number waits for a script to write one to a file.
func number(t *testing.T, dir, name string) (n int) {
	t.Helper()
	dbtest.Eventually(t, "the file "+name, func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		n, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return n > 0
	})
	return n
}

func alive(pid int) bool {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	return syscall.Kill(pid, 0) == nil
}

func TestATimeoutEndsTheCommand(t *testing.T) {
	t.Parallel()
	got := action.Run(t.Context(), action.Command{Script: "sleep 999; true"}, action.Input{}, 100*time.Millisecond)
	wantOutcome(t, "sleep 999", got, failed("timeout", "timed out after 100ms"))
}

func TestStoppingEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, output string }{
		"a child":              {`sleep 999 & echo $! >pid; wait`, ""},
		"a shell that exits 0": {`trap 'echo bye; exit 0' TERM; sh -c 'echo $$ >pid; exec sleep 999' & wait`, "bye\n"},
		"a child that cleans up": {
			`sh -c 'trap "sleep 0.5; echo clean; exit" TERM; echo $$ >pid; while :; do sleep 0.05; done' 2>&- & wait`, "clean\n",
		},
		"a child that ignores TERM": {`sh -c 'trap "" TERM; echo $$ >pid; exec sleep 999' & wait`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			ctx, cancel := context.WithCancel(t.Context())
			var output action.Output
			ended := make(chan action.Outcome, 1)
			go func() {
				command := action.Command{Dir: dir, Script: c.script}
				ended <- action.Run(ctx, command, action.Input{Output: &output}, action.NoTimeout)
			}()
			pid := number(t, dir, "pid")
			cancel()

			wantOutcome(t, c.script, <-ended, failed("cancelled", "cancelled"))
			if got := string(output.Bytes()); alive(pid) || got != c.output {
				t.Errorf("alive: %t, output %q; want it gone, with %q", alive(pid), got, c.output)
			}
		})
	}
}

func TestABackgroundChildDoesNotHoldTheRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	got, output := run(t, action.Command{Dir: dir, Script: "sleep 999 & echo $! >pid; echo done"}, action.Input{})
	pid := number(t, dir, "pid")
	wantOutcome(t, "sleep &", got, ok)
	if !alive(pid) || output != "done\n" {
		t.Fatalf("alive: %t, output %q", alive(pid), output)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}

func TestTheDeathOfBelfryEndsOnlyRunningCommands(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			host := exec.CommandContext(t.Context(), os.Args[0])
			host.Env = append(os.Environ(), "ACTION_TEST_HOST="+dir)
			host.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			if err := host.Start(); err != nil {
				t.Fatal(err)
			}
			running := number(t, dir, "running")

			// To the whole group, as a terminal sends its signals.
			if err := syscall.Kill(-host.Process.Pid, signal); err != nil {
				t.Fatal(err)
			}
			_ = host.Wait()

			dbtest.Eventually(t, "the running command to end", func() bool { return !alive(running) })
			if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			number(t, dir, "wrote") // the child left behind lives, and its stdout still works
		})
	}
}

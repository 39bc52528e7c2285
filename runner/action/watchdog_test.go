package action

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestADeadWatchdogIsReplacedAndToldOfEveryGroup(t *testing.T) {
	t.Parallel()
	sleeper := exec.CommandContext(t.Context(), "sleep", "20")
	sleeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	dead, err := newPipe()
	if err != nil {
		t.Fatal(err)
	}
	w := watchdog{pipe: dead.w, groups: map[group]struct{}{}}
	w.watch(group(sleeper.Process.Pid))
	dead.r.Close()

	w.forget(0)    // any message finds the watchdog dead
	w.pipe.Close() // as Belfry's death would

	if err := sleeper.Wait(); err == nil {
		t.Error("the command was left to run")
	}
}

func TestCommandRunsNothingIfBelfryDiesBeforeItIsWatched(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"", "sh -e"} {
		start, err := newPipe()
		if err != nil {
			t.Fatal(err)
		}
		start.w.Close()
		cmd := Command{Shell: shell, Script: "echo ran"}.command()
		cmd.ExtraFiles = []*os.File{start.r}
		if output, err := cmd.Output(); err == nil || len(output) > 0 {
			t.Errorf("with the shell %q it printed %q; %v", shell, output, err)
		}
		start.close()
	}
}

func TestCommandHasItsPayloadIfBelfryDiesAsItStarts(t *testing.T) {
	t.Parallel()
	payload := strings.Repeat("x", pipeRoom-1) + "\n"
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "head", "-n", "1")
	if _, err := preload(cmd, []byte(payload)); err != nil {
		t.Fatal(err)
	}
	if got, err := cmd.Output(); err != nil || string(got) != payload {
		t.Errorf("it read %d bytes of %d; %v", len(got), len(payload), err)
	}
}

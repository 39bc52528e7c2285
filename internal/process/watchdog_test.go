package process

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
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
	w := watchdog{pipe: dead.w, groups: map[group]int64{}}
	w.watch(group(sleeper.Process.Pid), 0)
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
		cmd := Spec{Shell: shell, Script: "echo ran"}.command()
		cmd.ExtraFiles = []*os.File{start.r}
		if output, err := cmd.Output(); err == nil || len(output) > 0 {
			t.Errorf("with the shell %q it printed %q; %v", shell, output, err)
		}
		start.close()
	}
}

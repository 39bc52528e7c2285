package action

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/belfry-cron/belfry/internal/redact"
)

const (
	codeStart     = "start"
	exitPermanent = 65 // EX_DATAERR
	maxErrorLine  = 16 << 10
)

// Command runs a script in a shell, in a process group of its own. The input
// reaches it in BELFRY_* variables, and the payload on stdin.
type Command struct {
	Script string
	Shell  string // is given -c and the script; may carry options, as in "bash -e"; /bin/sh by default
	Dir    string
	Stdin  string // replaces the payload

	// Env adds to the inherited environment.
	Env map[string]string

	// Hide lists secrets. An inherited variable that holds one is left out.
	Hide []string
}

// Do runs the script until its shell exits. When ctx ends first, the whole
// process group gets TERM, and KILL five seconds later.
func (c Command) Do(ctx context.Context, in Input) Outcome {
	cmd := c.command()
	cmd.Dir = c.Dir
	cmd.Env = c.environment(cmd.Environ(), in)
	stdin := []byte(in.Payload)
	if c.Stdin != "" {
		stdin = []byte(c.Stdin)
	}

	output := &sharedWriter{to: in.output()}
	stdout := &lastLine{limit: maxResult}
	stderr := &lastLine{limit: maxErrorLine}
	state, err := runProcess(ctx, cmd, stdin, io.MultiWriter(stdout, output), io.MultiWriter(stderr, output))
	switch {
	case err != nil && ctx.Err() != nil:
		return cancelled(ctx)
	case err != nil:
		return failure(codeStart, "cannot run the command: "+c.explain(err).Error())
	}

	out := exited(state)
	errorText := string(trim(stderr.line))
	if !stdout.cut {
		return out.withResult(stdout.line, errorText)
	}
	return out.withOversizedResult(stdout.line, errorText, output)
}

// command returns a shell that runs nothing of the script until runProcess lets it.
func (c Command) command() *exec.Cmd {
	shell := strings.Fields(c.Shell)
	if len(shell) == 0 {
		// On the script's first line, so that the shell's line numbers stay right.
		return exec.Command("/bin/sh", "-c", awaitStart+c.Script)
	}
	// Another shell may not understand awaitStart, so sh waits and then becomes that shell.
	args := slices.Concat([]string{"-c", awaitStart + `exec "$@"`, "sh"}, shell, []string{"-c", c.Script})
	cmd := exec.Command("/bin/sh", args...)
	if filepath.IsAbs(shell[0]) || !strings.Contains(shell[0], "/") {
		_, cmd.Err = exec.LookPath(shell[0])
	}
	return cmd
}

// explain names a missing folder, which the system reports as a missing shell.
func (c Command) explain(err error) error {
	if c.Dir == "" {
		return err
	}
	if info, statErr := os.Stat(c.Dir); statErr != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", c.Dir)
	}
	return err
}

func exited(state *os.ProcessState) Outcome {
	if state.Success() {
		return Outcome{Status: OK}
	}
	code := state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = 128 + int(status.Signal()) // as a shell reports it of its own children
	}
	out := failure("exit_"+strconv.Itoa(code), state.String())
	out.Permanent = code == exitPermanent
	return out
}

// String returns the script, without any value of Hide.
func (c Command) String() string {
	var secrets redact.Secrets
	secrets.Add(c.Hide...)
	return secrets.Scrub(c.Script)
}

// sharedWriter lets stdout and stderr take turns at one writer. It drops that
// writer's errors, because an outcome must not depend on keeping the output.
type sharedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *sharedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.to.Write(p)
	return len(p), nil
}

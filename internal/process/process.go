// Package process runs a shell script in a process group of its own, which
// does not outlive Belfry.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// lingerTime is how long output may trail the shell's exit, as it does behind a tee.
const lingerTime = 200 * time.Millisecond

// awaitStart holds a shell back until the watchdog knows of it. If Belfry dies
// first, the read fails and nothing runs unwatched.
const awaitStart = `read -r _ <&3 || exit; exec 3<&-; `

// Spec describes a process.
type Spec struct {
	Script string
	Shell  string // is given -c and the script; may carry options; /bin/sh by default
	Dir    string

	// Env has NAME=value pairs to add to the inherited environment. The last of a name wins.
	Env []string
	// Hide lists secrets. An inherited variable that holds one is left out.
	Hide []string

	// Stdin may be nil. The caller closes it once Start has returned.
	Stdin *os.File
	// Stdout and Stderr each get one write at a time, until Wait returns.
	Stdout, Stderr io.Writer

	// EndsGroup makes Wait also end the children that the shell leaves behind.
	EndsGroup bool
	// Lease may be nil. Under one that has ended, nothing starts.
	Lease *Lease
}

// Process is a script that has started. Its Wait must be called, once.
type Process struct {
	cmd            *exec.Cmd
	group          group
	endsGroup      bool
	stdout, stderr stream
	copying        sync.WaitGroup

	// mu guards the fields below.
	mu     sync.Mutex
	lease  *Lease
	waited bool
}

// Start starts the script.
func Start(spec Spec) (*Process, error) {
	p := &Process{cmd: spec.command(), endsGroup: spec.EndsGroup}
	if err := p.start(spec.Stdin, spec.Lease); err != nil {
		p.closePipes()
		return nil, explain(err, spec.Dir)
	}
	p.stdout.to = spec.Stdout
	p.stderr.to = spec.Stderr
	p.copying.Go(p.stdout.copy)
	p.copying.Go(p.stderr.copy)
	return p, nil
}

// command returns a shell that runs nothing of the script until start lets it.
func (s Spec) command() *exec.Cmd {
	cmd := shellCommand(strings.Fields(s.Shell), s.Script)
	cmd.Dir = s.Dir
	cmd.Env = append(inherit(cmd.Environ(), s.Hide), s.Env...)
	// A session is a process group with no terminal, which is what cron gives.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func shellCommand(shell []string, script string) *exec.Cmd {
	if len(shell) == 0 {
		// On the script's first line, so that the shell's line numbers stay right.
		return exec.Command("/bin/sh", "-c", awaitStart+script)
	}
	// Another shell may not understand awaitStart, so sh waits and then becomes that shell.
	args := slices.Concat([]string{"-c", awaitStart + `exec "$@"`, "sh"}, shell, []string{"-c", script})
	cmd := exec.Command("/bin/sh", args...)
	if filepath.IsAbs(shell[0]) || !strings.Contains(shell[0], "/") {
		_, cmd.Err = exec.LookPath(shell[0])
	}
	return cmd
}

func (p *Process) start(stdin *os.File, lease *Lease) (err error) {
	if p.stdout.pipe, err = newPipe(); err != nil {
		return err
	}
	if p.stderr.pipe, err = newPipe(); err != nil {
		return err
	}
	startPipe, err := newPipe()
	if err != nil {
		return err
	}
	defer startPipe.close()
	if stdin != nil {
		p.cmd.Stdin = stdin
	}
	p.cmd.Stdout = p.stdout.w
	p.cmd.Stderr = p.stderr.w
	p.cmd.ExtraFiles = []*os.File{startPipe.r}

	starting.RLock()
	defer starting.RUnlock()
	if err := theWatchdog.ready(); err != nil {
		return err
	}
	if err := p.cmd.Start(); err != nil {
		return err
	}
	p.group = group(p.cmd.Process.Pid)
	if err := p.watchUnder(lease); err != nil {
		_ = startPipe.w.Close() // the shell exits, having run nothing
		_ = p.cmd.Wait()
		theWatchdog.forget(p.group)
		return err
	}
	_, _ = startPipe.w.WriteString("\n") // one byte into an empty pipe that we also read
	return nil
}

// MoveUnder puts a resident process under the lease of its next work. After an error it must be given none.
func (p *Process) MoveUnder(lease *Lease) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.lease.hasLapsed():
		return ErrLapsed
	case lease != nil && lease.Err() != nil:
		return lease.Err()
	case p.lease == lease || p.waited:
		return nil
	}
	return p.watchUnder(lease)
}

func (p *Process) watchUnder(lease *Lease) error {
	p.lease = lease
	if lease == nil {
		theWatchdog.watch(p.group, 0)
		return nil
	}
	theWatchdog.watch(p.group, lease.id)
	return lease.cover()
}

// HasLapsed reports whether the watchdog may have stopped the process.
func (p *Process) HasLapsed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lease.hasLapsed()
}

func (p *Process) unwatch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waited = true
	theWatchdog.forget(p.group)
}

// explain names a missing folder, which the system reports as a missing shell.
func explain(err error, dir string) error {
	if dir == "" {
		return err
	}
	if info, statErr := os.Stat(dir); statErr != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", dir)
	}
	return err
}

// ID is the id of the shell, and of its process group.
func (p *Process) ID() int { return int(p.group) }

// Wait waits for the shell's exit and for its output. If ctx ends first, the
// whole group gets TERM, and KILL five seconds later; Wait then returns ctx's
// error once the group is gone. After a lapse it returns ErrLapsed, since any exit may be an answer to the watchdog's TERM.
func (p *Process) Wait(ctx context.Context) (*os.ProcessState, error) {
	defer p.closePipes()
	stopped := make(chan struct{})
	unwatchContext := context.AfterFunc(ctx, func() {
		p.group.stop()
		close(stopped)
	})
	err := p.cmd.Wait()
	if p.cmd.ProcessState != nil {
		err = nil // the state says more
	}
	if !unwatchContext() {
		<-stopped
		p.group.reap()
		err = ctx.Err()
	} else if lapsed := p.HasLapsed(); lapsed || p.endsGroup {
		p.group.stop()
		p.group.reap()
		if lapsed {
			err = ErrLapsed
		}
	}
	p.unwatch()

	deadline := time.Now().Add(lingerTime)
	_ = p.stdout.r.SetReadDeadline(deadline)
	_ = p.stderr.r.SetReadDeadline(deadline)
	p.copying.Wait()
	return p.cmd.ProcessState, err
}

// FlushStderr returns once Stderr has been given all that the script has written to it so far.
func (p *Process) FlushStderr() { p.stderr.flush() }

func (p *Process) closePipes() {
	p.stdout.close()
	p.stderr.close()
}

// ExitCode gives 128 plus the signal for a killed process, as a shell does for its own children.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

package action

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	killDelay = 5 * time.Second

	// lingerTime is how long output may trail the shell's exit, as it does
	// behind a tee.
	lingerTime = 200 * time.Millisecond

	// pipeRoom is how many bytes any empty pipe takes with no reader.
	pipeRoom = 4096
)

// awaitStart holds a shell back until the watchdog knows of it. If Belfry dies
// first, the read fails and nothing runs unwatched.
const awaitStart = `read -r _ <&3 || exit; exec 3<&-; `

// runProcess runs cmd, which begins with awaitStart, until it exits. If ctx
// ends first, it returns ctx's error once cmd's whole process group is gone.
func runProcess(ctx context.Context, cmd *exec.Cmd, stdin []byte, stdout, stderr io.Writer) (*os.ProcessState, error) {
	outPipe, err := newPipe()
	if err != nil {
		return nil, err
	}
	defer outPipe.close()
	errPipe, err := newPipe()
	if err != nil {
		return nil, err
	}
	defer errPipe.close()
	startPipe, err := newPipe()
	if err != nil {
		return nil, err
	}
	defer startPipe.close()
	cmd.Stdout = outPipe.w
	cmd.Stderr = errPipe.w
	cmd.ExtraFiles = []*os.File{startPipe.r}

	if err := theWatchdog.ready(); err != nil {
		return nil, err
	}
	feedRest, err := preload(cmd, stdin)
	if err != nil {
		return nil, err
	}
	// A session is a process group with no terminal, which is what cron gives.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := group(cmd.Process.Pid)
	theWatchdog.watch(g)
	_, _ = startPipe.w.WriteString("\n") // one byte into an empty pipe that we also read

	var streams sync.WaitGroup
	streams.Go(func() { outPipe.copyTo(stdout) })
	streams.Go(func() { errPipe.copyTo(stderr) })
	streams.Go(feedRest)

	stopped := make(chan struct{})
	unwatchContext := context.AfterFunc(ctx, func() {
		g.stop()
		close(stopped)
	})
	err = cmd.Wait()
	if cmd.ProcessState != nil {
		err = nil // the state says more
	}
	if !unwatchContext() {
		<-stopped
		g.reap()
		err = ctx.Err()
	}
	theWatchdog.forget(g)

	deadline := time.Now().Add(lingerTime)
	_ = outPipe.r.SetReadDeadline(deadline)
	_ = errPipe.r.SetReadDeadline(deadline)
	streams.Wait()
	return cmd.ProcessState, err
}

// preload fills cmd's stdin before it starts, so that Belfry's death cannot leave
// it running on an empty payload. feedRest sends what did not fit, and the end.
func preload(cmd *exec.Cmd, stdin []byte) (feedRest func(), err error) {
	if len(stdin) == 0 {
		return func() {}, nil
	}
	feed, err := cmd.StdinPipe() // closed by Wait, should the command not read it all
	if err != nil {
		return nil, err
	}
	sent, _ := feed.Write(stdin[:min(len(stdin), pipeRoom)])
	return func() {
		_, _ = feed.Write(stdin[sent:])
		_ = feed.Close()
	}, nil
}

// A group is the id of a process group.
type group int

func (g group) signal(s syscall.Signal) error { return syscall.Kill(-int(g), s) }

// stop gives every member, not only the shell, killDelay to end on TERM.
func (g group) stop() {
	_ = g.signal(syscall.SIGTERM)
	_ = g.signal(syscall.SIGCONT) // a suspended process would not see the TERM
	g.await(killDelay)
	_ = g.signal(syscall.SIGKILL)
	g.await(time.Second)
}

func (g group) await(limit time.Duration) {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; g.alive() && time.Now().Before(deadline); pause = min(2*pause, 100*time.Millisecond) {
		time.Sleep(pause)
	}
}

// alive does not count zombies where /proc can tell them apart: in a container
// it is common that nobody collects them.
func (g group) alive() bool {
	if errors.Is(g.signal(0), syscall.ESRCH) {
		return false
	}
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		// pid (name) state parent group ...
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) > 2 && string(fields[2]) == strconv.Itoa(int(g)) && string(fields[0]) != "Z" {
			return true
		}
	}
	return len(files) == 0
}

// reap collects the group's orphans, which are ours when Belfry is process 1.
func (g group) reap() {
	for {
		if pid, _ := syscall.Wait4(-int(g), nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

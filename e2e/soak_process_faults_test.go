package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func killWorker(w *workload, s *slot, _ time.Duration) {
	node := s.member.Load().name
	call := w.stalledCall(node)
	var pid, number int
	if _, err := fmt.Sscanf(call, node+"/%d.%d", &pid, &number); err != nil {
		w.t.Errorf("%s has no worker to kill: %v", node, err)
		return
	}
	w.latestFault().KilledCall = call
	_ = syscall.Kill(pid, syscall.SIGKILL) // its node may have stopped it since
}

// freezeWorker has a worker stand still past its call's timeout, and then answer.
func freezeWorker(w *workload, s *slot, length time.Duration) {
	// A stall could take up every worker.
	w.unstall(s.member.Load().name)
	w.write("frozen", "")
	var added time.Time
	w.await("a worker to freeze", func() bool {
		// A node that is recovering can use up the first attempt.
		if time.Since(added) > soakTimeout && w.insertJob("render.timed", "") {
			added = time.Now()
		}
		return len(w.lines("frozen")) > 0
	})
	time.Sleep(length)
	for _, line := range w.lines("frozen") {
		pid, err := strconv.Atoi(line)
		check(w.t, err)
		_ = syscall.Kill(pid, syscall.SIGCONT) // its node may have killed it
	}
}

// freezeHost stops a node with every process that it has started. The commands
// wake first, as they may on a real host, so that a stale one does write.
func freezeHost(w *workload, s *slot, length time.Duration) {
	node := s.member.Load().process
	check(w.t, node.Signal(syscall.SIGSTOP))
	var commands, watchdogs []*os.Process
	parents := []int{node.Pid}
	// A process may start another until it is stopped, so look until there is none.
	for found := true; found; {
		found = false
		for _, p := range w.listProcesses() {
			if !slices.Contains(parents, p.parent) || slices.Contains(parents, p.id) {
				continue
			}
			process, err := os.FindProcess(p.id)
			check(w.t, err)
			_ = process.Signal(syscall.SIGSTOP) // it may have ended
			if strings.Contains(p.command, "belfry-watchdog") {
				watchdogs = append(watchdogs, process)
			} else {
				commands = append(commands, process)
			}
			parents = append(parents, p.id)
			found = true
		}
	}
	time.Sleep(length)
	thaw(commands...)
	time.Sleep(100 * time.Millisecond)
	thaw(watchdogs...)
	check(w.t, node.Signal(syscall.SIGCONT))
}

func thaw(processes ...*os.Process) {
	for _, p := range processes {
		_ = p.Signal(syscall.SIGCONT) // it may have ended
		_ = p.Release()
	}
}

type listedProcess struct {
	id, parent int
	command    string
}

func (c *cluster) listProcesses() (processes []listedProcess) {
	out, err := exec.Command("ps", "-A", "-ww", "-o", "pid=", "-o", "ppid=", "-o", "args=").Output()
	check(c.t, err)
	for line := range strings.Lines(string(out)) {
		p := listedProcess{command: line}
		if _, err := fmt.Sscan(line, &p.id, &p.parent); err == nil {
			processes = append(processes, p)
		}
	}
	return processes
}

package process

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const killDelay = 5 * time.Second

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
	all := listProcesses()
	for _, p := range all {
		if p.group == g && !p.zombie {
			return true
		}
	}
	return len(all) == 0
}

// status is what /proc tells of a process.
type status struct {
	id, parent int
	group      group
	zombie     bool
}

// listProcesses finds none on a system without /proc.
func listProcesses() []status {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	var all []status
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		// pid (name) state parent group ...
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 3 {
			continue // it has just ended
		}
		id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		parent, _ := strconv.Atoi(string(fields[1]))
		leader, _ := strconv.Atoi(string(fields[2]))
		all = append(all, status{id: id, parent: parent, group: group(leader), zombie: string(fields[0]) == "Z"})
	}
	return all
}

// reap collects the group's orphans, which are ours when Belfry is process 1.
func (g group) reap() {
	for {
		if pid, _ := syscall.Wait4(-int(g), nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

package process

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
)

// watchdogScript reads "+ LEASE:GROUP" and "- LEASE:GROUP" from Belfry, and
// "TERM LEASE" and "KILL LEASE" from the timers. Its input ends when Belfry
// does, however that comes about, and it then ends the groups still listed.
// They get one second and not five, because their locks are already free.
const watchdogScript = `trap '' HUP INT TERM
groups=' '
while read -r sign group; do
	case $sign$groups in
	TERM* | KILL*)
		for entry in $groups; do
			case $entry in "$group":*) kill -s "$sign" -- "-${entry#*:}" ;; esac
		done ;;
	+*" $group "*) ;;
	+*) groups="$groups$group " ;;
	-*" $group "*) groups="${groups%%" $group "*} ${groups#*" $group "}" ;;
	esac
done
[ "$groups" = ' ' ] && exit
for group in $groups; do kill -s TERM -- "-${group#*:}"; done
sleep 1
for group in $groups; do kill -s KILL -- "-${group#*:}"; done`

// theWatchdog serves all commands of this process, so that each costs two writes to
// a pipe rather than a process of its own.
var theWatchdog = watchdog{groups: map[group]int64{}}

// A watchdog is a shell that outlives Belfry to end the commands that were
// running, and those whose lease has lapsed. It is started for the first command, and again if it has died.
type watchdog struct {
	mu   sync.Mutex
	pipe *os.File
	// groups has each one's lease, or 0.
	groups map[group]int64
}

// ready starts the shell ahead of a command, which must not run without one.
func (w *watchdog) ready() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pipe != nil {
		return nil
	}
	return w.start()
}

// watch lists a group, or moves it under another lease.
func (w *watchdog) watch(g group, lease int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	former, listed := w.groups[g]
	w.groups[g] = lease
	w.tell('+', g, lease)
	if listed && former != lease {
		w.tell('-', g, former)
	}
}

func (w *watchdog) forget(g group) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lease := w.groups[g]
	delete(w.groups, g)
	w.tell('-', g, lease)
}

func (w *watchdog) watches(g group) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, listed := w.groups[g]
	return listed
}

func (w *watchdog) watchesUnder(lease int64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(w.groups)), lease)
}

func (w *watchdog) tell(sign rune, g group, lease int64) {
	if w.pipe != nil {
		if _, err := fmt.Fprintf(w.pipe, "%c %d:%d\n", sign, lease, g); err == nil {
			return
		}
		_ = w.pipe.Close()
		w.pipe = nil
	}
	_ = w.start() // if it fails, ready tries again and reports it
}

func (w *watchdog) start() error {
	p, err := newPipe()
	if err == nil {
		err = detach(exec.Command("/bin/sh", "-c", watchdogScript, "belfry-watchdog"), p.r) // it must outlive Belfry
	}
	if err != nil {
		p.close()
		return fmt.Errorf("start the watchdog: %w", err)
	}
	_ = p.r.Close()
	w.pipe = p.w
	for g, lease := range w.groups {
		_, _ = fmt.Fprintf(w.pipe, "+ %d:%d\n", lease, g)
	}
	return nil
}

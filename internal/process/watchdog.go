package process

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
)

// watchdogScript reads "+ GROUP" and "- GROUP". Its input ends when Belfry
// does, however that comes about, and it then ends the groups still listed.
// They get one second and not five, because their locks are already free.
const watchdogScript = `trap '' HUP INT TERM
groups=' '
while read -r sign group; do
	case $sign$groups in
	+*" $group "*) ;;
	+*) groups="$groups$group " ;;
	-*" $group "*) groups="${groups%%" $group "*} ${groups#*" $group "}" ;;
	esac
done
[ "$groups" = ' ' ] && exit
for group in $groups; do kill -s TERM -- "-$group"; done
sleep 1
for group in $groups; do kill -s KILL -- "-$group"; done`

// theWatchdog serves all commands of this process, so that each costs two writes to
// a pipe rather than a process of its own.
var theWatchdog = watchdog{groups: map[group]struct{}{}}

// A watchdog is a shell that outlives Belfry to end the commands that were
// running. It is started for the first command, and again if it has died.
type watchdog struct {
	mu     sync.Mutex
	pipe   *os.File
	groups map[group]struct{}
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

func (w *watchdog) watch(g group) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.groups[g] = struct{}{}
	w.tell('+', g)
}

func (w *watchdog) forget(g group) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.groups, g)
	w.tell('-', g)
}

func (w *watchdog) watches(g group) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, listed := w.groups[g]
	return listed
}

func (w *watchdog) tell(sign rune, g group) {
	if w.pipe != nil {
		if _, err := fmt.Fprintf(w.pipe, "%c %d\n", sign, g); err == nil {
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
	for g := range w.groups {
		_, _ = fmt.Fprintf(w.pipe, "+ %d\n", g)
	}
	return nil
}

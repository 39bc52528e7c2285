package process

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// timerScript tells the watchdog "TERM LEASE" after $2 seconds, and "KILL LEASE" $3 later, unless its input ends first.
// It is a process because a shell cannot read with a timeout. It collects its children, so it leaves no orphan.
const timerScript = `exec 3<&0
sleep "$2" &
sleeper=$!
{ read -r _ <&3; kill -s KILL "$sleeper"; } &
if wait "$sleeper"; then
	kill -s KILL $!
	echo "TERM $1"
	sleep "$3"
	echo "KILL $1"
fi
wait`

// A timer counts down one term of a lease, outside this process.
type timer struct {
	input *os.File
	ended chan struct{}
}

// startTimer has the groups under a lease get TERM at a time, and never before it, and KILL after the grace.
func (w *watchdog) startTimer(lease int64, at time.Time, grace time.Duration) (*timer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p, err := newPipe()
	if err != nil {
		return nil, fmt.Errorf("start the watchdog's timer: %w", err)
	}
	cmd := exec.Command("/bin/sh", "-c", timerScript, "belfry-timer", strconv.FormatInt(lease, 10), seconds(time.Until(at)), seconds(grace))
	cmd.Stdout = w.pipe
	if err := startDetached(cmd, p.r); err != nil {
		p.close()
		return nil, fmt.Errorf("start the watchdog's timer: %w", err)
	}
	_ = p.r.Close()
	t := &timer{input: p.w, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		_ = t.input.Close()
		close(t.ended)
	}()
	return t, nil
}

// seconds rounds up.
func seconds(d time.Duration) string {
	return strconv.FormatFloat((max(d, 0) + time.Millisecond).Seconds(), 'f', 3, 64)
}

// stop returns once the timer can no longer fire.
func (t *timer) stop() {
	if t != nil {
		_ = t.input.Close()
		<-t.ended
	}
}

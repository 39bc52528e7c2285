package e2e

import (
	"fmt"
	"strings"
	"time"
)

// ledgerScript is every action of the soak. It appends to one file, so the
// order of the lines is the order of events, whatever any clock says. While
// there is a file stall.NODE it stays at work, and keeps saying so.
const ledgerScript = `lock=$1 subject=$2 outcome=ok
id=${BELFRY_JOB_ID:-$BELFRY_RUN_ID}
note() { echo "$1 $NODE/$$ $(date +%s%N) $BELFRY_TASK $lock $id $BELFRY_ATTEMPT $subject" >>ledger; }
case $BELFRY_TASK in
mail | orders) [ $((subject % 7)) = 0 ] && [ "$BELFRY_ATTEMPT" = 1 ] && outcome=failed ;;
daily) [ $((id % 5)) = 0 ] && outcome=failed ;;
esac
note begin
sleep "$3"
[ -e "stall.$NODE" ] && echo "$lock" >>"stalled.$NODE"
while [ -e "stall.$NODE" ]; do
	sleep 0.2
	note alive
done
note $outcome
[ $outcome = ok ] && echo "{\"by\":\"$NODE/$$\"}"
`

// noLock stands in the ledger for the lock of a job.
const noLock = "-"

// An execution is one call of an action, as the action recorded it in the ledger.
type execution struct {
	by      string // the node and the shell's process id
	node    string // a restarted node has a new name
	name    string // the task or job type
	lock    string
	id      int64 // the run or job
	attempt int
	subject string // the date, item or payload
	outcome string // ok or failed; empty if it was ended from outside

	firstLine, lastLine int
	began, lastSeen     time.Time
}

func (d *execution) String() string {
	return fmt.Sprintf("%s %d (%s, attempt %d, by %s, lines %d-%d, %s-%s, outcome %q)", d.name, d.id, d.subject,
		d.attempt, d.by, d.firstLine, d.lastLine, clockTime(d.began), clockTime(d.lastSeen), d.outcome)
}

func clockTime(t time.Time) string { return t.UTC().Format("15:04:05.000") }

// readLedger returns the executions in the order in which they began.
func readLedger(lines []string) ([]*execution, error) {
	var executions []*execution
	open := map[string]*execution{}
	for i, line := range lines {
		var event string
		var nanos int64
		d := &execution{firstLine: i + 1}
		if _, err := fmt.Sscan(line, &event, &d.by, &nanos, &d.name, &d.lock, &d.id, &d.attempt, &d.subject); err != nil {
			return nil, fmt.Errorf("line %d of the ledger, %q: %w", i+1, line, err)
		}
		at := time.Unix(0, nanos)
		if event == "begin" {
			d.node, _, _ = strings.Cut(d.by, "/")
			d.began = at
			open[d.by] = d
			executions = append(executions, d)
		}
		if d = open[d.by]; d == nil {
			return nil, fmt.Errorf("line %d of the ledger, %q, follows no beginning", i+1, line)
		}
		d.lastLine = i + 1
		d.lastSeen = at
		if event != "begin" && event != "alive" {
			d.outcome = event
			delete(open, d.by)
		}
	}
	return executions, nil
}

// groupExecutions sorts executions by a key, keeping their order. An empty key leaves an execution out.
func groupExecutions(executions []*execution, key func(*execution) string) map[string][]*execution {
	groups := map[string][]*execution{}
	for _, d := range executions {
		if k := key(d); k != "" {
			groups[k] = append(groups[k], d)
		}
	}
	return groups
}

package e2e

import (
	"fmt"
	"strings"
	"time"
)

// actScript is every action of the soak. It appends to one file, so the
// order of the lines is the order of events, whatever any clock says. While
// there is a file stall.NODE it stays at work, and keeps saying so.
const actScript = `by=$NODE/$$ stall=stall.$NODE
note() { echo "$1 $by $(date +%s%N) $BELFRY_TASK $lock $id $BELFRY_ATTEMPT $subject ${BELFRY_FENCE:-0} $revision" >>ledger; }
work() {
	revision=$1 lock=$2 subject=$3 outcome=ok
	id=${BELFRY_JOB_ID:-$BELFRY_RUN_ID}
	case $BELFRY_TASK in
	mail | orders | render | step.*) [ $((subject % 7)) = 0 ] && [ "$BELFRY_ATTEMPT" = 1 ] && outcome=failed ;;
	daily | chain.*) [ $((id % 5)) = 0 ] && outcome=failed ;;
	esac
	note begin
	if [ "$BELFRY_TASK $BELFRY_ATTEMPT" = "render.timed 1" ]; then
		trap '' TERM
		echo $$ >>frozen
		kill -STOP $$
	fi
	sleep "$4"
	while [ -e "$stall" ]; do
		echo "$lock $by" >>"stalled.$NODE"
		sleep 0.2
		note alive
	done
	note $outcome
	[ $outcome = ok ]
}
act() { work "$@" && echo "{\"by\":\"$by\"}"; }
`

// workerScript is a pool's worker, which stall.NODE.pool stalls. Now and then it first repeats its answer to the call before.
// The first attempt at a render.timed freezes it, and it answers once it is thawed, however late.
const workerScript = `. ./act.sh
field() {
	value=${line#*\"$1\":}
	value=${value%%[,\}]*}
	value=${value#\"}
	value=${value%\"}
	case $value in null | \{*) value= ;; esac
	eval "$2=\$value"
}
calls=0 stall=$stall.pool
echo '{"ready":1}'
while read -r line; do
	calls=$((calls + 1))
	by=$NODE/$$.$calls
	field call call
	field task BELFRY_TASK
	field run_id BELFRY_RUN_ID
	field job_id BELFRY_JOB_ID
	field attempt BELFRY_ATTEMPT
	field fence BELFRY_FENCE
	field payload payload
	[ $calls = $((2 + $$ % 50)) ] && echo "$answer"
	held=feeds
	[ -n "$BELFRY_JOB_ID" ] && held=-
	status=ok
	work "$1" $held "${payload:--}" 0.05 || status=error
	answer="{\"answer\":\"$call\",\"status\":\"$status\",\"by\":\"$by\"}"
	echo "$answer"
	[ "$BELFRY_TASK" = render.timed ] && exit
done
`

// remoteMark stands in the place of a process id, before the number of a call to the service.
const remoteMark = "http"

// noLock stands in the ledger for the lock of a job.
const noLock = "-"

// An execution is one call of an action, as the action recorded it in the ledger.
type execution struct {
	by      string // the node and the shell's process id, and for a pool's worker the number of the call
	node    string // a restarted node has a new name
	name    string // the task or job type
	lock    string
	id      int64 // the run or job
	attempt int
	subject string // the date, item or payload
	outcome string // ok or failed; empty if it was ended from outside

	fence    int64 // 0 if it was given none
	revision int   // of the file that defined it

	firstLine, lastLine int
	began, lastSeen     time.Time
}

func (d *execution) String() string {
	return fmt.Sprintf("%s %d (%s, attempt %d, fence %d, by %s, lines %d-%d, %s-%s, outcome %q)", d.name, d.id, d.subject,
		d.attempt, d.fence, d.by, d.firstLine, d.lastLine, clockTime(d.began), clockTime(d.lastSeen), d.outcome)
}

func (d *execution) isJob() bool    { return d.lock == noLock }
func (d *execution) isPooled() bool { return strings.Contains(d.by, ".") }
func (d *execution) isRemote() bool { return strings.Contains(d.by, "/"+remoteMark) }

func clockTime(t time.Time) string { return t.UTC().Format("15:04:05.000") }

// readLedger returns the executions in the order in which they began.
func readLedger(lines []string) ([]*execution, error) {
	var executions []*execution
	open := map[string]*execution{}
	for i, line := range lines {
		var event string
		var nanos int64
		d := &execution{firstLine: i + 1}
		_, err := fmt.Sscan(line, &event, &d.by, &nanos, &d.name, &d.lock, &d.id, &d.attempt, &d.subject, &d.fence, &d.revision)
		if err != nil {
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

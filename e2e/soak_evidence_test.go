package e2e

import (
	"database/sql"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// evidence is all that the checker knows of a soak.
type evidence struct {
	executions []*execution
	faults     []fault
	acks       acks

	runs    map[int64]recordedRun
	lives   []life
	firings []firing
	// leftovers is what had not recovered when the test's patience ended.
	leftovers []string
}

// acks is what Belfry told its callers, and what they committed to its database.
type acks struct {
	triggers []answeredTrigger
	// jobs has the id for each payload, or 0 if it went through the inbox.
	jobs  map[string]int64
	items []string
	// outcomes has each different end that the API ever showed for a job.
	outcomes map[int64][]jobOutcome
}

type answeredTrigger struct {
	task, date, outcome string
	run                 int64
}

type jobOutcome struct{ status, by string }

type recordedRun struct {
	status string
	life   int64
}

// A life is a row of belfry_nodes. An evicted node that comes back begins another.
type life struct {
	id                       int64
	node                     string
	started, lastBeat, ended time.Time
}

func (l life) evicted() bool { return l.ended.Sub(l.lastBeat) >= soakTimeout-clockStep }

// clockStep covers what SQLite's clock rounds off, and the skew that a node leaves uncorrected.
const clockStep = 60 * time.Millisecond

// A firing ties a run or job to a due time, which is known by the one after it.
type firing struct {
	name, nextDue string
	id            int64
}

// installTriggers has the database note two things that no action can see and
// that Belfry overwrites: the due time of each firing, and the end of each life.
func (c *cluster) installTriggers() {
	micros := func(column string) string { return "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + column + ")" }
	now := "UTC_TIMESTAMP(6)"
	if c.server == nil {
		micros = func(column string) string { return "CAST(unixepoch(" + column + ", 'subsec') * 1e6 AS INTEGER)" }
		now = "'now'"
	}
	c.db.exec("CREATE TABLE firings (name VARCHAR(191), next_due VARCHAR(64), id BIGINT, id_before BIGINT)")
	c.db.exec(`CREATE TRIGGER note_firing AFTER UPDATE ON belfry_schedules FOR EACH ROW BEGIN
		INSERT INTO firings VALUES (NEW.name, NEW.next_at, NEW.last_id, OLD.last_id); END`)
	c.db.exec("CREATE TABLE lives (id BIGINT, name VARCHAR(255), started BIGINT, last_beat BIGINT, ended BIGINT)")
	c.db.exec(`CREATE TRIGGER note_life AFTER DELETE ON belfry_nodes FOR EACH ROW BEGIN
		INSERT INTO lives VALUES (OLD.id, OLD.name, ` +
		micros("OLD.started_at") + ", " + micros("OLD.seen_at") + ", " + micros(now) + "); END")
}

// gather collects the evidence once every node has stopped.
func (c *cluster) gather(w *workload) *evidence {
	e := &evidence{executions: c.executions(), faults: c.faults, runs: map[int64]recordedRun{}}
	c.eachRow("SELECT id, status, node_id FROM belfry_runs", func(rows *sql.Rows) {
		var id int64
		var r recordedRun
		check(c.t, rows.Scan(&id, &r.status, &r.life))
		e.runs[id] = r
	})
	c.eachRow("SELECT name, next_due, id FROM firings WHERE id <> id_before", func(rows *sql.Rows) {
		var f firing
		check(c.t, rows.Scan(&f.name, &f.nextDue, &f.id))
		e.firings = append(e.firings, f)
	})
	c.eachRow("SELECT id, name, started, last_beat, ended FROM lives ORDER BY id", func(rows *sql.Rows) {
		var id, started, lastBeat, ended int64
		var hostAndPID string
		check(c.t, rows.Scan(&id, &hostAndPID, &started, &lastBeat, &ended))
		pid, err := strconv.Atoi(hostAndPID[strings.LastIndex(hostAndPID, ":")+1:])
		check(c.t, err)
		l := life{id: id, started: time.UnixMicro(started), lastBeat: time.UnixMicro(lastBeat), ended: time.UnixMicro(ended)}
		l.node = c.nameOf(pid, l.started)
		e.lives = append(e.lives, l)
	})

	c.configure("workers: 0")
	reader := c.serve()
	for _, status := range []string{"completed", "failed", "cancelled"} {
		for after := ""; ; {
			page := get[jobPage](reader, "/jobs?limit=1000&status="+status+after)
			if w.noteOutcomes(page); page.Next == "" {
				break
			}
			after = "&after=" + string(page.Next)
		}
	}
	e.acks = w.acks
	return e
}

type jobPage struct {
	Items []struct {
		ID     int64
		Status string
		Result struct{ By string }
	}
	Next json.Number
}

func (c *cluster) eachRow(query string, scan func(*sql.Rows)) {
	c.t.Helper()
	rows, err := c.db.pool.Query(query)
	check(c.t, err)
	defer rows.Close()
	for rows.Next() {
		scan(rows)
	}
	check(c.t, rows.Err())
}

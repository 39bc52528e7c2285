package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// evidence is all that the checker knows of a soak. It is kept as the ledger and a file of JSON.
type evidence struct {
	executions []*execution
	Faults     []fault
	Acks       acks

	Runs map[int64]recordedRun
	// Codes has the code of each attempt at a job that failed, by attemptKey.
	Codes    map[string]string
	Lives    []life
	Silences []silence
	Firings  []firing
	Bells    []bell
	// Starved has the times at which the machine was too busy to run a process promptly.
	Starved []time.Time
	// OldNodes ran the first release.
	OldNodes []string
	// GaveUp has the nodes that said, as they stopped, that they could not record some outcomes.
	GaveUp []string
	// Leftovers is what had not recovered when the test's patience ended.
	Leftovers []string

	Engine   string
	Nodes    int
	Seed     uint64
	Duration time.Duration
	// Memory is measured only in a long soak.
	Memory *memory
}

// acks is what Belfry told its callers, and what they committed to its database.
type acks struct {
	Triggers []answeredTrigger
	// Jobs has the id for each payload, or 0 if it went through the inbox.
	Jobs map[string]int64
	// OrderKeys has the key for each payload that was sent with one. Those of a key grow in their order.
	OrderKeys map[string]string
	Items     []string
	// Outcomes has each different end that the API ever showed for a job.
	Outcomes map[int64][]jobOutcome
	Holds    []confirmedHold
	Reloads  []confirmedReload
}

type answeredTrigger struct {
	Task, Date, Outcome string
	Run                 int64
	Asked               time.Time
}

// A confirmedHold lasts from the success of `hold --wait` until the release is asked for.
type confirmedHold struct{ From, Until time.Time }

// A confirmedReload has the nodes that `belfry reload` named, and the latest payload that had been sent by then.
type confirmedReload struct {
	Revision int
	Nodes    []string
	At       time.Time
	LastJob  int64
}

type jobOutcome struct{ Status, By string }

type recordedRun struct {
	Status           string
	Life             int64
	Task, Date, Code string
}

func attemptKey(job int64, attempt int) string { return fmt.Sprint(job, "/", attempt) }

// A bell is a notification about the service.
type bell struct {
	Kind string
	At   time.Time
}

// A life is a row of belfry_nodes. An evicted node that comes back begins another.
type life struct {
	ID                       int64
	Node                     string
	Started, LastBeat, Ended time.Time
}

func (l life) evicted() bool { return l.Ended.Sub(l.LastBeat) >= soakTimeout-clockStep }

// A silence is a gap between two heartbeats of one life, long enough that the node may have stopped its work.
type silence struct {
	Life        int64
	From, Until time.Time
}

// minSilence allows for a beat whose answer never reached its node.
const minSilence = soakTimeout / 2

// clockStep covers what SQLite's clock rounds off, and the skew that a node leaves uncorrected.
const clockStep = 60 * time.Millisecond

// A firing ties a run or job to a due time, which is known by the one after it.
type firing struct {
	Name, NextDue string
	ID            int64
}

// installTriggers has the database note what no action can see and Belfry
// overwrites: the due time of each firing, each silence, and the end of each life.
func (c *cluster) installTriggers() {
	now := "UTC_TIMESTAMP(6)"
	if c.servers == nil {
		now = "'now'"
	}
	c.db.exec("CREATE TABLE firings (name VARCHAR(191), next_due VARCHAR(64), id BIGINT, id_before BIGINT)")
	c.db.exec(`CREATE TRIGGER note_firing AFTER UPDATE ON belfry_schedules FOR EACH ROW BEGIN
		INSERT INTO firings VALUES (NEW.name, NEW.next_at, NEW.last_id, OLD.last_id); END`)
	c.db.exec("CREATE TABLE silences (life BIGINT, began BIGINT, ended BIGINT)")
	c.db.exec(fmt.Sprintf(`CREATE TRIGGER note_silence AFTER UPDATE ON belfry_nodes FOR EACH ROW BEGIN
		INSERT INTO silences SELECT OLD.id, %[1]s, %[2]s FROM (SELECT 1) AS one WHERE %[2]s - %[1]s > %[3]d; END`,
		c.micros("OLD.seen_at"), c.micros(now), minSilence.Microseconds()))
	c.db.exec("CREATE TABLE lives (id BIGINT, name VARCHAR(255), started BIGINT, last_beat BIGINT, ended BIGINT)")
	c.db.exec(`CREATE TRIGGER note_life AFTER DELETE ON belfry_nodes FOR EACH ROW BEGIN
		INSERT INTO lives VALUES (OLD.id, OLD.name, ` +
		c.micros("OLD.started_at") + ", " + c.micros("OLD.seen_at") + ", " + c.micros(now) + "); END")
}

// micros is the SQL for a time as microseconds since 1970.
func (c *cluster) micros(column string) string {
	if c.servers == nil {
		return "CAST(unixepoch(" + column + ", 'subsec') * 1e6 AS INTEGER)"
	}
	return "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + column + ")"
}

// gather collects the evidence once every node has stopped.
func (c *cluster) gather(w *workload) *evidence {
	e := &evidence{executions: c.executions(), Faults: c.faults, Runs: map[int64]recordedRun{}, Codes: map[string]string{}}
	for _, m := range c.members {
		if m.program != binary {
			e.OldNodes = append(e.OldNodes, m.name)
		}
		if strings.Contains(m.log(), "jobs whose outcome was not recorded will run again") {
			e.GaveUp = append(e.GaveUp, m.name)
		}
	}
	c.eachRow("SELECT id, status, node_id, task, business_date, code FROM belfry_runs", func(rows *sql.Rows) {
		var id int64
		var r recordedRun
		check(c.t, rows.Scan(&id, &r.Status, &r.Life, &r.Task, &r.Date, &r.Code))
		e.Runs[id] = r
	})
	c.eachRow("SELECT job_id, number, code FROM belfry_job_attempts WHERE code <> ''", func(rows *sql.Rows) {
		var job int64
		var attempt int
		var code string
		check(c.t, rows.Scan(&job, &attempt, &code))
		e.Codes[attemptKey(job, attempt)] = code
	})
	c.eachRow("SELECT kind, "+c.micros("created_at")+" FROM belfry_notifications WHERE subject = 'erp' ORDER BY id", func(rows *sql.Rows) {
		var kind string
		var at int64
		check(c.t, rows.Scan(&kind, &at))
		e.Bells = append(e.Bells, bell{kind, time.UnixMicro(at)})
	})
	c.eachRow("SELECT name, next_due, id FROM firings WHERE id <> id_before", func(rows *sql.Rows) {
		var f firing
		check(c.t, rows.Scan(&f.Name, &f.NextDue, &f.ID))
		e.Firings = append(e.Firings, f)
	})
	c.eachRow("SELECT life, began, ended FROM silences", func(rows *sql.Rows) {
		var id, from, until int64
		check(c.t, rows.Scan(&id, &from, &until))
		e.Silences = append(e.Silences, silence{id, time.UnixMicro(from), time.UnixMicro(until)})
	})
	c.eachRow("SELECT id, name, started, last_beat, ended FROM lives ORDER BY id", func(rows *sql.Rows) {
		var id, started, lastBeat, ended int64
		var hostAndPID string
		check(c.t, rows.Scan(&id, &hostAndPID, &started, &lastBeat, &ended))
		pid, err := strconv.Atoi(hostAndPID[strings.LastIndex(hostAndPID, ":")+1:])
		check(c.t, err)
		l := life{ID: id, Started: time.UnixMicro(started), LastBeat: time.UnixMicro(lastBeat), Ended: time.UnixMicro(ended)}
		l.Node = c.nameOf(pid, l.Started)
		e.Lives = append(e.Lives, l)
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
	reader.stop()
	e.Acks = w.acks
	e.Starved = w.starved
	return e
}

// keepEvidence returns the folder from which loadEvidence reads it again.
func (c *cluster) keepEvidence(e *evidence) string {
	text, err := json.Marshal(e)
	check(c.t, err)
	c.keep("evidence.json", string(text))
	c.keep("ledger", strings.Join(c.lines("ledger"), "\n"))
	return c.t.ArtifactDir()
}

func loadEvidence(t *testing.T, dir string) *evidence {
	e := new(evidence)
	text, err := os.ReadFile(filepath.Join(dir, "evidence.json"))
	check(t, err)
	check(t, json.Unmarshal(text, e))
	ledger, err := os.ReadFile(filepath.Join(dir, "ledger"))
	check(t, err)
	e.executions, err = readLedger(strings.Split(string(ledger), "\n"))
	check(t, err)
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

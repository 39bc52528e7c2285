package migrations_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestMigrationsKeepEveryRowOfARelease(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		before := map[string][]string{}
		for _, table := range r.tables() {
			columns, rows := r.query("SELECT * FROM " + table)
			if len(rows) == 0 {
				t.Errorf("the recording has no row in %s", table)
			}
			before[selectFrom(table, columns)] = rows
		}

		dbtest.Open(t, r.address, db.Options{})

		for query, want := range before {
			_, got := r.query(query)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s (-before +after):\n%s", query, diff)
			}
		}
	})
}

// A later release may add fields to an answer, and must keep those that were there.
func TestTheAPISaysWhatTheReleaseSaid(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		site := open(r)
		for line := range strings.Lines(r.file("tsv")) {
			path, recorded, _ := strings.Cut(line, "\t")
			want := decode(t, recorded)
			got := fieldsOf(want, decode(t, site.get("/api/v1"+path)))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("GET %s (-release +now):\n%s", path, diff)
			}
		}
	})
}

func TestTheUsersAndTheAuditLogOfAReleaseAreKept(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		site := open(r)
		site.signIn("vera")
		wantText(t, site.get("/notifications"), "payout failed for 2026-03-03: the bank is closed")
		site.signIn("admin")
		wantText(t, site.get("/users"), "vera")
		wantText(t, site.get("/audit"), "vera", "viewer", "cz", "2026-03-05", "export", "held", "2 jobs", "127.0.0.1")
	})
}

func TestTheWorkOfAReleaseGoesOn(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		site := open(r)
		if run := site.run(task.Request{Task: "feed"}); run.Reason != task.RanRecently {
			t.Errorf("the guard is gone: %s", run.Answer())
		}
		if run := site.run(task.Request{Task: "payout", Date: "2026-03-02"}); run.Reason != task.AlreadyRan {
			t.Errorf("the finished date is gone: %s", run.Answer())
		}
		if run := site.run(task.Request{Task: "paused"}); run.Reason != task.Paused {
			t.Errorf("the pause is gone: %s", run.Answer())
		}
		var dates []string
		site.run(task.Request{Task: "payout", Date: "2026-03-01", Through: "2026-03-05", Progress: func(p task.Progress) {
			dates = append(dates, p.Run.Date)
		}})
		if diff := cmp.Diff([]string{"2026-03-03", "2026-03-04", "2026-03-05"}, dates); diff != "" {
			t.Errorf("the days of the resumed backfill (-want +got):\n%s", diff)
		}

		// Long enough for the killed node to count as dead, and for every delay to end.
		for range 2 {
			site.clock.Advance(time.Hour)
			_, err := site.runner.Tick(t.Context(), 100)
			must(t, err)
		}

		wantText(t, site.get("/api/v1/runs?task=slow"), `"code":"interrupted"`)
		if run := site.run(task.Request{Task: "slow"}); run.Status != task.OK {
			t.Errorf("the killed node's lock is still held: %s", run.Answer())
		}
		if run := site.run(task.Request{Task: "export"}); !strings.Contains(string(run.Result), `"processed":1,`) {
			t.Errorf("only the waiting item is due, not the permanent or the dismissed one: %s", run.Answer())
		}
		want := []string{
			"held cancelled", "held cancelled", "held pending", "held pending",
			"long cancelled", "long completed", // the interrupted job merges into its successor
			"mail completed", "mail completed", "mail completed", // one came from the inbox
			"sync completed", "sync failed",
		}
		if diff := cmp.Diff(want, site.jobs("held", "long", "mail", "sync")); diff != "" {
			t.Errorf("jobs (-want +got):\n%s", diff)
		}
	})
}

// decode keeps every digit of a number.
func decode(t *testing.T, text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	must(t, decoder.Decode(&value))
	return value
}

// fieldsOf removes from got, at any depth, the fields that want does not have.
func fieldsOf(want, got any) any {
	switch got := got.(type) {
	case map[string]any:
		wanted, _ := want.(map[string]any)
		for name := range got {
			if field, ok := wanted[name]; ok {
				fieldsOf(field, got[name])
			} else {
				delete(got, name)
			}
		}
	case []any:
		wanted, _ := want.([]any)
		for i := range min(len(wanted), len(got)) {
			fieldsOf(wanted[i], got[i])
		}
	}
	return got
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

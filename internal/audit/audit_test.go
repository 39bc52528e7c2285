package audit_test

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestEntriesAreListedNewestFirstInPages(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		log := audit.New(database)
		for _, target := range []string{"a", "b", "c"} {
			if err := log.Add(t.Context(), audit.Change{Who: "admin", Action: "task.pause", Target: target}); err != nil {
				t.Fatal(err)
			}
		}

		first, err := log.List(t.Context(), audit.Filter{}, 2)
		if err != nil || len(first) != 2 || first[0].Target != "c" || first[1].Target != "b" {
			t.Fatalf("first page = %+v, %v; want c and b", first, err)
		}
		rest, err := log.List(t.Context(), audit.Filter{After: first[1].ID}, 2)
		if err != nil || len(rest) != 1 || rest[0].Target != "a" || rest[0].Who != "admin" {
			t.Errorf("second page = %+v, %v; want a by admin", rest, err)
		}
	})
}

func TestAnyTextIsRecorded(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		log := audit.New(database)
		details := audit.Details{Role: strings.Repeat("🔔", 5000)}
		change := audit.Change{Who: "admin", Action: "user.add", Target: "a\xff\x00", Details: details}
		if err := log.Add(t.Context(), change); err != nil {
			t.Fatal(err)
		}

		entries, err := log.List(t.Context(), audit.Filter{}, 1)
		if err != nil {
			t.Fatal(err)
		}
		if entries[0].Detail != strings.Repeat("🔔", 1000) {
			t.Errorf("the detail has %d bytes, want 1000 whole characters", len(entries[0].Detail))
		}
	})
}

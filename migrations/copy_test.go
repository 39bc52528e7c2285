package migrations_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbcopy"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

// storedValues has each row as its engine stores it, which on SQLite tells text from bytes.
// Empty values count as one, since a run starts with empty text in its result, a column of bytes.
func (r recording) storedValues() map[string][]string {
	asText := "QUOTE"
	if r.engine == "mysql" {
		// MySQL refuses to quote bytes that are not UTF-8.
		asText = "HEX"
	}
	values := map[string][]string{}
	for _, table := range r.tables() {
		columns, _ := r.query("SELECT * FROM " + table)
		list := []string{"0"}
		for _, column := range columns {
			list = append(list, fmt.Sprintf("CASE LENGTH(`%[1]s`) WHEN 0 THEN 'empty' ELSE %[2]s(`%[1]s`) END", column, asText))
		}
		_, values[table] = r.query("SELECT " + strings.Join(list, ", ") + " FROM " + table)
	}
	return values
}

func TestACopyByWayOfTheOtherEngineEqualsTheMigratedRelease(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		addresses := []string{dbtest.SQLite(t), dbtest.MySQL(t)}
		if r.engine == "sqlite" {
			slices.Reverse(addresses)
		}
		options := db.Options{Clock: func() time.Time { return r.killedAt().Add(time.Hour) }}
		before := r.storedValues()
		source, err := db.Open(t.Context(), r.address, options)
		must(t, err)
		defer source.Close()
		for _, address := range addresses {
			target, err := db.Open(t.Context(), address, options)
			must(t, err)
			defer target.Close()
			_, err = dbcopy.Copy(t.Context(), source, target, func(dbcopy.Progress) {})
			must(t, err)
			source = target
		}

		if diff := cmp.Diff(before, r.storedValues()); diff != "" {
			t.Errorf("the source has changed:\n%s", diff)
		}
		dbtest.Open(t, r.address, options)
		copied := recording{t: t, engine: r.engine, pool: dbtest.Pool(t, addresses[1])}
		if diff := cmp.Diff(r.storedValues(), copied.storedValues()); diff != "" {
			t.Errorf("(-migrated +copied):\n%s", diff)
		}
	})
}

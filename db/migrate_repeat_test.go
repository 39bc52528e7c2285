package db_test

import (
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

// A node can be stopped between a change of schema and the note of its version, and MySQL cannot roll that back.
func TestMigrationsThatWereNotNotedRunAgain(t *testing.T) {
	address := dbtest.MySQL(t)
	database := dbtest.Open(t, address, db.Options{})
	if _, err := dbtest.Pool(t, address).Exec("DELETE FROM belfry_migrations WHERE version_id > 0"); err != nil {
		t.Fatal(err)
	}

	if _, err := database.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}

	if pending, err := database.Pending(t.Context()); pending != 0 || err != nil {
		t.Errorf("%d migrations are pending; %v", pending, err)
	}
}

package dbtest_test

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestAFailoverMovesTheWritesAndKeepsTheRows(t *testing.T) {
	t.Parallel()
	pair := dbtest.StartPair(t)
	first := pair.NewDatabase()
	link := dbtest.StartProxy(t, first)
	write := func(address, statement string) error {
		_, err := dbtest.Pool(t, address).Exec(statement)
		return err
	}
	if err := write(link.Address(), "CREATE TABLE visits (n INT PRIMARY KEY)"); err != nil {
		t.Fatal(err)
	}

	pair.FailOver(link)
	if err := write(first, "INSERT INTO visits VALUES (1)"); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("the old writer answered %v, want that it is read-only", err)
	}
	if err := write(link.Address(), "INSERT INTO visits VALUES (2)"); err != nil {
		t.Fatal(err)
	}

	pair.FailOver(link)
	var n int
	if err := dbtest.Pool(t, first).QueryRow("SELECT n FROM visits").Scan(&n); err != nil || n != 2 {
		t.Errorf("back on the first server the row is %d (%v), want 2", n, err)
	}
}

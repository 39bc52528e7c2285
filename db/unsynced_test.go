package db

import (
	"path/filepath"
	"testing"
)

func TestOnlyAnUnsyncedWriteSkipsTheDisk(t *testing.T) {
	const normal, full = 1, 2
	ctx := t.Context()
	d, err := Open(ctx, "sqlite:"+filepath.Join(t.TempDir(), "belfry.db"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if _, err := d.ExecContext(ctx, "CREATE TABLE levels (level INTEGER)"); err != nil {
		t.Fatal(err)
	}
	wantLevel := func(q *Queries, want int) {
		t.Helper()
		if _, err := q.db.ExecContext(ctx, "INSERT INTO levels SELECT synchronous FROM pragma_synchronous"); err != nil {
			t.Fatal(err)
		}
		var got int
		if err := d.QueryRowContext(ctx, "SELECT level FROM levels ORDER BY rowid DESC").Scan(&got); err != nil || got != want {
			t.Fatalf("the write ran with synchronous = %d (%v), want %d", got, err, want)
		}
	}

	wantLevel(d.Unsynced, normal)
	wantLevel(d.Queries, full)

	if _, err := d.Unsynced.db.ExecContext(ctx, "DELETE FROM missing"); err == nil {
		t.Fatal("a write to a missing table succeeded")
	}
	wantLevel(d.Queries, full)
}

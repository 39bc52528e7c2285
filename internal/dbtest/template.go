package dbtest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/db"
)

// Preload spares a test the migrations, which are slow under the race detector: if address
// is a SQLite file that does not exist yet, it becomes a copy of an empty, migrated database.
func Preload(t testing.TB, address string) {
	t.Helper()
	path, isSQLite := strings.CutPrefix(address, "sqlite:")
	if _, err := os.Stat(path); !isSQLite || !errors.Is(err, fs.ErrNotExist) {
		return
	}
	content, err := migratedSQLite()
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

var migratedSQLite = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "belfry-template")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "belfry.db")
	database, err := db.Open(context.Background(), "sqlite:"+path, db.Options{})
	if err != nil {
		return nil, err
	}
	_, err = database.Migrate(context.Background())
	if err := errors.Join(err, database.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

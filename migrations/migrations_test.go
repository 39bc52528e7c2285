package migrations

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A database that has applied a migration never sees an edit to it.
func TestNoMigrationHasBeenEdited(t *testing.T) {
	want, err := os.ReadFile("SHA256SUMS")
	if err != nil {
		t.Fatal(err)
	}
	names, err := fs.Glob(Files, "*/*.sql")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, name := range names {
		text, err := Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&got, "%x  %s\n", sha256.Sum256(text), name)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("add a new migration's line to SHA256SUMS, and change no other (-listed +found):\n%s", diff)
	}
}

// Package e2e tests the built binary as its users meet it: over HTTP, on the
// command line and in a browser, also while processes and databases die.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience is the timeout of every wait. Only a failing test reaches it.
const patience = 30 * time.Second

// binary is the static belfry that TestMain builds.
var binary string

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("skipped: the end-to-end tests need servers and a browser")
		return
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "belfry-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	if screenshots != "" {
		if err := os.MkdirAll(screenshots, 0o750); err != nil {
			return err
		}
	}

	binary = filepath.Join(dir, "belfry")
	build := exec.Command("go", "build", "-o", binary, "../cmd/belfry")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build belfry: %w\n%s", err, out)
	}

	// The tests mostly wait for other processes. -parallel still overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		return err
	}
	m.Run() // its exit code is passed on when TestMain returns
	return closeBrowser()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, got)
		}
	}
}

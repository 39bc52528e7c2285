package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

const firstRelease = "4540743"

// releaseBinary builds the first release from the git history, once for each machine.
var releaseBinary = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "belfry", "release-"+firstRelease)
	program := filepath.Join(dir, "belfry")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	// It is built beside its place and then moved, since soaks run side by side.
	source, err := os.MkdirTemp(dir, "source")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	archive, err := exec.Command("git", "-C", "..", "archive", firstRelease).Output()
	if err != nil {
		return "", fmt.Errorf("the upgrade needs commit %s in the git history: %w", firstRelease, err)
	}
	unpack := exec.Command("tar", "-x", "-C", source)
	unpack.Stdin = bytes.NewReader(archive)
	build := exec.Command("go", "build", "-C", source, "-o", "built", "./cmd/belfry")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	for _, step := range []*exec.Cmd{unpack, build} {
		if out, err := step.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", step, err, out)
		}
	}
	return program, os.Rename(filepath.Join(source, "built"), program)
})

// upgrade replaces the first release's nodes one by one under load, and then gives them the later work.
// While both releases serve, each must go on working, and must recover from the death of the other.
func (w *workload) upgrade() {
	wantWork := func(when string) {
		for _, idle := range w.awaitWork() {
			w.t.Errorf("%s, %s", when, idle)
		}
	}
	step := func(name string, kind faultKind, s *slot) {
		kind.name = "upgrade: " + name
		w.inject(kind, s)
		w.await("the eviction of dead nodes", func() bool { return len(w.db.column("SELECT id FROM belfry_nodes")) == len(w.slots) })
		wantWork("after " + kind.name)
	}
	wantWork("before the upgrade")
	w.program = binary
	w.migrate()
	wantWork("after the migration")
	w.wantOldBinaryRefused()
	step("SIGTERM", stopFault, w.slots[0])
	w.belfry("hold", "--wait", "0s").want(w.t, 1, "an older Belfry")
	w.belfry("release").want(w.t, 0)
	step("kill -9 of a new node", killFault, w.slots[0])
	step("kill -9 of an old node", killFault, w.slots[1])
	for _, s := range w.slots[2:] {
		step("SIGTERM", stopFault, s)
	}
	reloadNodes(w, nil, 0)
}

func (c *cluster) wantOldBinaryRefused() {
	tick := c.command(c.t.Context(), "tick")
	tick.Path = c.members[0].program
	out, _ := tick.CombinedOutput() // the text says more than the exit code
	wantText(c.t, "what the old binary said on the new schema", string(out), "use a newer Belfry")
}

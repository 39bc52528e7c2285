package runner_test

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/task"
)

// workerScript cannot start while the file "broken" exists. It answers with what the file "code" held when it started.
const workerScript = `
test -e broken && { echo "Parse error near a-long-secret" >&2; exit 255; }
code=$(cat code)
echo '{"ready":1}'
while read -r line; do
	call=${line#*\"call\":\"}
	while [ -e closed ]; do sleep 0.01; done
	echo "{\"answer\":\"${call%%\"*}\",\"message\":\"$code\"}"
done`

// A host is a folder with the application on it.
type host struct {
	t   *testing.T
	dir string
}

func newHost(t *testing.T, files ...string) host {
	h := host{t, t.TempDir()}
	for _, name := range append(files, "code") {
		h.write(name, "old")
	}
	return h
}

func (h host) write(name, text string) {
	if err := os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o600); err != nil {
		h.t.Fatal(err)
	}
}

func (h host) remove(name string) {
	if err := os.Remove(filepath.Join(h.dir, name)); err != nil {
		h.t.Fatal(err)
	}
}

// task has a new pool, as after a start or a reload.
func (h host) task() task.Task {
	p, err := pool.New(pool.Options{Name: "app", Script: workerScript, Dir: h.dir})
	if err != nil {
		h.t.Fatal(err)
	}
	return task.Task{Name: "feed", Action: p}
}

func tick(t *testing.T, n *runnertest.Node) {
	t.Helper()
	_, err := n.Tick(t.Context(), 10)
	n.Must(err)
}

// wantOutage checks how often the bell has rung for the pool, and whether n shows it as down.
func wantOutage(t *testing.T, n *runnertest.Node, rung int, down bool) {
	t.Helper()
	notifications, err := n.Bell.List(t.Context(), 0, 0, 100)
	n.Must(err)
	var texts []string
	for _, notification := range notifications {
		if notification.Kind == "CRON_POOL_DOWN" {
			texts = append(texts, notification.Text)
		}
	}
	if len(texts) != rung || !strings.Contains(texts[0], "Parse error near") {
		t.Errorf("the bell has %q, want the error %d times", texts, rung)
	}
	reports, err := n.Pools(t.Context())
	n.Must(err)
	if slices.ContainsFunc(reports, func(r pool.Report) bool { return r.Down != "" }) != down {
		t.Errorf("the pools are %+v, want down to be %t", reports, down)
	}
}

func TestAnOutageRingsOnceOverManyShortLivedNodes(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		h := newHost(t, "broken")
		watcher := runnertest.Open(t, address)
		runOnce := func(wantCode string) {
			t.Helper()
			n := runnertest.Open(t, address, h.task())
			n.Node().Secrets.Add("a-long-secret")
			if run := n.Run("feed"); run.Code != wantCode {
				t.Errorf("the run ended as %s, want the code %q", run.Answer(), wantCode)
			}
			n.Must(n.Close())
		}

		runOnce(pool.CodeDown)
		// A node with nothing to do says nothing about the pool.
		idle := runnertest.Open(t, address, h.task())
		idle.Must(idle.Close())
		runOnce(pool.CodeDown)
		wantOutage(t, watcher, 1, true)
		reports, err := watcher.Pools(t.Context())
		if err != nil || len(reports) != 1 || !strings.HasSuffix(reports[0].Down, "near [redacted]") {
			t.Errorf("the pools are %+v, %v; want one report with no secret", reports, err)
		}

		h.remove("broken")
		runOnce("")
		wantOutage(t, watcher, 1, false)
		h.write("broken", "")
		runOnce(pool.CodeDown)
		wantOutage(t, watcher, 2, true)
	})
}

func TestAnOutageLastsUntilThePoolWorksOnEveryNode(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		first := newHost(t, "broken")
		second := newHost(t, "broken")
		a := runnertest.Open(t, address, first.task())
		b := runnertest.Open(t, address, second.task())
		runBoth := func() {
			for _, n := range []*runnertest.Node{a, b} {
				n.Run("feed")
				tick(t, n)
			}
		}
		runBoth()
		wantOutage(t, a, 1, true)

		first.remove("broken")
		runBoth()
		b.Define(second.task())
		tick(t, b)
		wantOutage(t, b, 1, true)
		runBoth()
		wantOutage(t, a, 1, true)

		second.remove("broken")
		runBoth()
		wantOutage(t, a, 1, false)
	})
}

func TestALongRunGetsNewWorkersInItsOldPool(t *testing.T) {
	h := newHost(t, "closed")
	long := h.task()
	long.Items = &task.Items{Select: func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
		return func(yield func(task.Item, error) bool) {
			_ = yield(task.Item{ID: "1"}, nil) && yield(task.Item{ID: "2"}, nil)
		}
	}}
	n := runnertest.Open(t, dbtest.SQLite(t), long)
	workers := func() []pool.Worker {
		reports, err := n.Pools(t.Context())
		n.Must(err)
		return reports[0].Workers
	}
	run, ticket := n.Start("feed")
	dbtest.Eventually(t, "the first call", func() bool { return len(workers()) == 1 && workers()[0].Work.ItemID == "1" })

	h.write("code", "new")
	n.Define(h.task())
	n.ReplaceWorkers()
	h.remove("closed")
	n.Wait(ticket)

	items, err := n.Runs.Items(t.Context(), run.ID)
	if err != nil || len(items) != 2 || items[0].Message != "old" || items[1].Message != "new" {
		t.Errorf("the items are %+v, %v; want the old code and then the new", items, err)
	}
	old := long.Action.(*pool.Pool)
	dbtest.Eventually(t, "the old pool to have no worker", func() bool { return len(old.Status().Workers) == 0 })
}

func TestAnOutageOfARemovedPoolIsForgotten(t *testing.T) {
	address := dbtest.SQLite(t)
	gone := runnertest.Open(t, address, newHost(t, "broken").task())
	gone.Run("feed")
	gone.Must(gone.Close())

	n := runnertest.Open(t, address)
	wantOutage(t, n, 1, true)
	n.After(11 * time.Minute)
	wantOutage(t, n, 1, false)
}

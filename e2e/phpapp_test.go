package e2e

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A phpApp is one of the applications in clients/php/tests/apps, with Belfry's tables in its MySQL database.
// Its jobs note what happens to them in the table shop_trace.
type phpApp struct {
	*site
	shop
	// script is its command line: artisan or bin/console.
	script string
}

// newPHPApp needs the libraries on PHP's include path, where Debian's packages put them.
func newPHPApp(t *testing.T, libraries ...string) phpApp {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	if exec.Command("php", "--ri", "pdo_mysql").Run() != nil {
		dbtest.Skip(t, "no PHP with pdo_mysql: apt-get install php-cli php-mysql")
	}
	const find = `exit((int) !stream_resolve_include_path("$argv[1]/autoload.php"));`
	for _, library := range libraries {
		if exec.Command("php", "-r", find, library).Run() != nil {
			dbtest.Skip(t, "PHP does not find "+library+": run `make test`, which installs it")
		}
	}
	s.belfry("migrate", "--config", os.DevNull).want(t, 0)
	return phpApp{site: s, shop: openShop(t, s.database)}
}

// link puts a file of the repository into the site.
func (s *site) link(name, target string) {
	s.t.Helper()
	target, err := filepath.Abs(target)
	check(s.t, err)
	check(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	check(s.t, os.Symlink(target, s.path(name)))
}

// recipe returns the first code block of a page of the manual that holds the text.
func recipe(t *testing.T, page, text string) string {
	t.Helper()
	source, err := os.ReadFile("../docs/" + page)
	check(t, err)
	for _, block := range regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```").FindAllStringSubmatch(string(source), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	t.Fatalf("docs/%s has no example with %q", page, text)
	return ""
}

// run runs the application's command line to its end.
func (a phpApp) run(args ...string) exit {
	ctx, cancel := context.WithTimeout(a.site.t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := a.php(ctx, append([]string{a.script}, args...)...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	_ = cmd.Run() // the exit code tells
	return exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (a phpApp) dispatch(scenarios ...string) {
	a.site.t.Helper()
	a.run(append([]string{"scenario"}, scenarios...)...).want(a.site.t, 0)
}

func (a phpApp) trace(name string) []string {
	return a.column("SELECT event FROM shop_trace WHERE name = ? ORDER BY id", name)
}

// awaitTrace waits for as many events as are wanted, and compares them in order.
func (a phpApp) awaitTrace(t *testing.T, name string, want ...string) {
	t.Helper()
	dbtest.Eventually(t, "the events of "+name, func() bool { return len(a.trace(name)) >= len(want) })
	if diff := cmp.Diff(want, a.trace(name), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the events of %s (-want +got):\n%s", name, diff)
	}
}

// awaitPIDs waits for the job "pid" to have run so many times, and returns the workers' process ids.
func (a phpApp) awaitPIDs(count int) (pids []string) {
	dbtest.Eventually(a.site.t, "a worker's process id", func() bool {
		pids = a.column("SELECT event FROM shop_trace WHERE name = 'pid' AND event LIKE 'pid %' ORDER BY id")
		return len(pids) == count
	})
	return pids
}

type labelledJob struct {
	job
	Label, Code string
	ScheduledAt time.Time `json:"scheduled_at"`
	History     []struct{ Status, Code, Message, Output string }
}

func (j labelledJob) hasEnded() bool { return j.Status != "pending" && j.Status != "processing" }

// awaitNamed returns the newest job with that label, or with that text among its payload's serialized strings.
func (n *node) awaitNamed(name string, wanted func(labelledJob) bool) labelledJob {
	n.t.Helper()
	var found labelledJob
	dbtest.Eventually(n.t, "the job "+name, func() bool {
		jobs := list[labelledJob](n, "/jobs?limit=1000")
		i := slices.IndexFunc(jobs, func(j labelledJob) bool {
			return j.Label == name || strings.Contains(string(j.Payload), `\\\"`+name+`\\\"`)
		})
		if i >= 0 {
			found = jobs[i]
		}
		return i >= 0 && wanted(found)
	})
	return get[labelledJob](n, "/jobs/"+found.ID.String())
}

// A fate is how a job of an application should end.
type fate struct {
	name, status string
	attempts     int
	// lastError is a part of it.
	lastError string
	// trace has the job's events, with ", " between them.
	trace string
}

func (a phpApp) wantFate(t *testing.T, n *node, want fate) labelledJob {
	t.Helper()
	j := n.awaitNamed(want.name, labelledJob.hasEnded)
	if j.Status != want.status || j.Attempts != want.attempts || !strings.Contains(j.LastError, want.lastError) {
		t.Errorf("%s is %s after %d attempts, with the error %q; want %s after %d, with %q",
			want.name, j.Status, j.Attempts, j.LastError, want.status, want.attempts, want.lastError)
	}
	if got := strings.Join(a.trace(want.name), ", "); got != want.trace {
		t.Errorf("the events of %s:\n got %s\nwant %s", want.name, got, want.trace)
	}
	return j
}

// wantWait checks that a job is pending after so many attempts, and due in about that time.
func (n *node) wantWait(t *testing.T, name string, attempts int, wait time.Duration) labelledJob {
	t.Helper()
	j := n.awaitNamed(name, func(j labelledJob) bool { return j.Attempts >= attempts && j.Status != "processing" })
	if left := time.Until(j.ScheduledAt); j.Status != "pending" || (left-wait).Abs() > wait/5 {
		t.Errorf("%s is %s and due in %v, want pending for %v", name, j.Status, left, wait)
	}
	return j
}

// changeJob retries or cancels it, as the dashboard's buttons do.
func (n *node) changeJob(t *testing.T, j labelledJob, action string) {
	t.Helper()
	n.request(http.MethodPost, "/api/v1/jobs/"+j.ID.String()+"/"+action, n.apiToken).want(t, http.StatusOK, "ok")
}

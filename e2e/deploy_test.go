package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// shellBlocks returns the shell blocks under a heading of the manual's page on deploys.
func shellBlocks(t *testing.T, heading string) (scripts []string) {
	page, err := os.ReadFile("../docs/deploys.md")
	check(t, err)
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		scripts = append(scripts, block[1])
	}
	return scripts
}

// withBelfryOnPath lets the site's scripts and commands call belfry.
func (s *site) withBelfryOnPath() {
	s.setenv("PATH", filepath.Dir(binary)+":"+os.Getenv("PATH"))
}

// shell runs a script in the site's folder. Any goroutine may call it.
func (s *site) shell(script string) exit {
	var output bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	cmd.Dir = s.dir
	cmd.Env = s.command(s.t.Context()).Env
	cmd.Stdout = &output
	cmd.Stderr = &output
	_ = cmd.Run() // the exit code tells
	return exit{code: cmd.ProcessState.ExitCode(), stdout: output.String()}
}

func (s *site) awaitLines(name string, count int) {
	s.t.Helper()
	dbtest.Eventually(s.t, "lines in "+name, func() bool { return len(s.lines(name)) >= count })
}

const versionWorker = `version=$(cat version)
echo '{"ready":1}'
while read -r call; do
  echo "mail $version" >>done
  echo "$call" | sed -E 's/.*"call":("[^"]*"|[0-9]+).*/{"answer":\1}/'
done
`

func TestTheManualsDeploy(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.withBelfryOnPath()
		s.configure(`
pools: {app: {command: sh worker.sh, size: 1}}
jobs: {mail: {pool: app}}
tasks:
  slow: {command: sh slow.sh}
  feed: {command: echo feed old >>done}`)
		s.write("worker.sh", versionWorker)
		s.write("version", "old")
		update := s.newGate("updating")
		check(t, os.WriteFile(s.path("update.sh"), []byte("#!/bin/sh\nsh updating.sh"), 0o700))
		slow := s.newGate("slow")
		first, second := s.serve(), s.serve()
		s.enqueue("mail", "{}")
		s.awaitLines("done", 1)
		running := first.triggerAside("slow")
		slow.awaitRun(1)
		s.belfry("hold", "--wait", "10ms").want(t, 1, "still running after 10ms", "run 1 of slow")

		deployed := make(chan exit, 1)
		go func() { deployed <- s.shell(shellBlocks(t, "A deploy")[0]) }()
		first.trigger("feed").want(t, 200, "skipped held")
		second.trigger("feed").want(t, 200, "skipped held")
		s.belfry("run", "feed").want(t, 0, `"reason":"held"`)
		s.enqueue("mail", "{}")
		wantSet(t, "updates while a run is going", update.arrivals())
		slow.open()
		(<-running).want(t, 200, "ok")
		update.awaitRun(1)
		s.edit("belfry.yaml", "feed old", "feed new")
		s.write("version", "new")
		update.open()

		result := <-deployed
		result.want(t, 0, "Nothing is running.", "Released.")
		if reloads := strings.Count(result.stdout, "has reloaded: 2 tasks, 1 job type"); reloads != 2 {
			t.Errorf("%d nodes have reloaded:\n%s", reloads, result.stdout)
		}
		s.awaitLines("done", 3)

		// The end of a hold replaces the workers with no reload too.
		s.belfry("hold", "--wait", "1m").want(t, 0)
		s.write("version", "newer")
		s.enqueue("mail", "{}")
		s.belfry("release").want(t, 0)
		s.awaitLines("done", 4)
		wantSet(t, "the work", s.lines("done"), "mail old", "mail new", "feed new", "mail newer")
	})
}

func TestReloadReportsANodeThatRefusesItsFile(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.configure("tasks: {feed: {command: 'true'}}")
	s.write("other.yaml", "tasks: {}")
	s.belfry("reload").want(t, 0, "No node is serving")
	n := s.serve()

	s.edit("belfry.yaml", "command", "comand")
	s.belfry("reload", "-c", "other.yaml").want(t, 1, "has not reloaded", "belfry.yaml:1", "comand")
	n.trigger("feed").want(t, 200, "ok")

	// A server takes up an environment that is added to its file, and stops for one that is not its own.
	s.edit("belfry.yaml", "tasks: {feed: {comand", "environment: production\ntasks: {feed: {command")
	s.belfry("reload").want(t, 0, "has reloaded")
	n.trigger("feed").want(t, 200, "ok")
	s.write("other.yaml", "environment: staging")
	s.belfry("adopt", "-c", "other.yaml").want(t, 0)
	n.awaitLog(`belfry: wrong environment: the database belongs to "staging", and this process has "production"`)
	n.kill()
}

func TestTheManualsRestore(t *testing.T) {
	t.Parallel()
	const work = "jobs: {invoice: {command: echo sent >>sent}}\n"
	production := newSite(t, func() string { return "sqlite:belfry.db" })
	production.configure(work + "environment: production")
	production.enqueue("invoice", "{}")
	production.enqueue("invoice", "{}")
	staging := newSite(t, func() string { return "sqlite:belfry.db" })
	staging.withBelfryOnPath()
	staging.configure(work + "environment: staging")
	openShop(t, "sqlite:"+production.path("belfry.db")).exec("VACUUM INTO ?", staging.path("backup.db"))

	staging.shell("cp backup.db belfry.db").want(t, 0)
	for _, command := range []string{"serve", "tick", "check"} {
		staging.belfry(command).want(t, 1, `"production"`, `"staging"`)
	}

	steps := shellBlocks(t, "A restore")
	staging.shell(steps[0]).want(t, 0, "belonged to production, and now belongs to staging", "invoice: 2 jobs")
	staging.belfry("tick").want(t, 0)
	wantSet(t, "sent under the hold", staging.lines("sent"))

	staging.belfry("pause", "invoice").want(t, 0)
	staging.shell(steps[1]).want(t, 0, "Released.")
	staging.belfry("tick").want(t, 0)
	wantSet(t, "sent while paused", staging.lines("sent"))
	staging.belfry("resume", "invoice").want(t, 0)
	staging.belfry("tick").want(t, 0)
	wantSet(t, "sent when asked", staging.lines("sent"), "sent", "sent")
}

func TestATasksCommandRunsAnotherTaskWithTheSameFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows a process its parent's environment")
	}
	eachEngine(t, func(t *testing.T, s *site) {
		s.withBelfryOnPath()
		s.setenv("TOKEN", "a-token-that-commands-lack")
		s.write("shop.yaml", `
cron_token: ${TOKEN}
tasks:
  outer: {command: cd / && belfry run middle}
  middle: {command: belfry run inner}
  inner: {command: env >inner.env}`)

		s.belfry("run", "outer", "-c", "shop.yaml").want(t, 0)

		// The database is named only by BELFRY_DATABASE, which commands lack too.
		s.belfry("runs", "-c", "shop.yaml").want(t, 0, "outer", "middle", "inner")
		if env := strings.Join(s.lines("inner.env"), "\n"); env == "" || strings.Contains(env, "a-token-that") {
			t.Errorf("the innermost command has the environment:\n%s", env)
		}
	})
}

func TestStatusRunsLogsAndPause(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.configure(`
jobs: {feed: {command: 'true'}}
tasks:
  feed: {command: echo broken; exit 3}
  slow: {command: echo first; sh slow.sh; echo second}`)
	slow := s.newGate("slow")
	s.belfry("run", "feed").want(t, 1)
	s.belfry("pause", "feed").want(t, 2, "task:feed or job:feed")
	s.belfry("pause", "nothing").want(t, 2, "is no task, job type or service")
	s.belfry("pause", "task:feed", "--for", "0s").want(t, 2, "over 0")
	s.belfry("pause", "Task:Feed", "--for", "2h").want(t, 0, "The task feed is paused until 20")
	running := s.serve().triggerAside("slow")
	slow.awaitRun(1)

	s.belfry("status").want(t, 0, "feed has 1 failed run", "run 2 of slow", "paused until 20", "serve")
	var status struct{ Running []run }
	check(t, json.Unmarshal([]byte(s.belfry("status", "--json").stdout), &status))
	var runs []run
	check(t, json.Unmarshal([]byte(s.belfry("runs", "feed", "--json").stdout), &runs))
	if len(status.Running) != 1 || len(runs) != 1 || runs[0].Code != "exit_3" {
		t.Errorf("status has %+v running, and feed has the runs %+v", status.Running, runs)
	}
	s.belfry("runs", "nothing").want(t, 2, "no such task")
	s.belfry("logs", "1").want(t, 0, "broken\n", "run 1 of feed: error: exit_3")
	s.belfry("logs", "feed", "--json").want(t, 0, `"output":"broken\n"`)
	s.belfry("logs", "99").want(t, 2, "no such run")

	s.withBelfryOnPath()
	followed := make(chan exit, 1)
	go func() { followed <- s.shell("belfry logs slow -f >followed") }()
	s.awaitLines("followed", 1)
	slow.open()
	(<-running).want(t, 200, "ok")
	(<-followed).want(t, 0, "run 2 of slow: ok")
	wantSet(t, "what was followed", s.lines("followed"), "first", "second")
}

func TestAHoldAndItsTriggersOutliveAKill(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure("node_timeout: 2s\ntasks: {slow: {command: sh slow.sh}, feed: {command: echo ran >>done}}")
		slow := s.newGate("slow")
		n := s.serve()
		running := n.triggerAside("slow")
		slow.awaitRun(1)
		s.belfry("hold").want(t, 0)
		n.trigger("feed").want(t, 200, "skipped held")

		n.kill()
		<-running

		s.belfry("hold", "--wait", "1m").want(t, 0, "Nothing is running.")
		s.belfry("runs", "slow").want(t, 0, "interrupted")
		s.belfry("tick").want(t, 0)
		wantSet(t, "runs under the hold", s.lines("done"))
		s.belfry("release").want(t, 0, "feed: 1 held trigger")
		s.belfry("tick").want(t, 0)
		s.belfry("tick").want(t, 0)
		wantSet(t, "runs after the release", s.lines("done"), "ran")
	})
}

func TestPauseReachesAServiceOfAnotherFile(t *testing.T) {
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.configure(`
services: {erp: {rate: 10/s}}
jobs: {order: {command: 'true', service: erp}}`)
	s.belfry("tick").want(t, 0)
	s.configure(`tasks: {feed: {command: 'true'}}`)

	s.belfry("pause", "erp").want(t, 0, "The service erp is paused")
	s.belfry("status").want(t, 0, "erp")
	s.belfry("resume", "service:erp").want(t, 0, "The service erp")
}

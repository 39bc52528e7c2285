package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// A cluster is a site with several nodes that faults are done to.
type cluster struct {
	*site
	servers *dbtest.Pair // nil on SQLite
	// endpoint leads the test and its commands to the writer. No fault but a failover touches it.
	endpoint *dbtest.Proxy
	// db is Belfry's database and shop the application's.
	db, shop shop
	erp      *erp
	// feedLock names the lock that a slot gives to the feed tasks.
	feedLock func(slot string) string
	// program is the binary with which nodes start, and revision that of their file.
	program  string
	revision int

	slots   []*slot
	members []*member // every process that there has been
	faults  []fault
}

// A slot is a place in the cluster, which a new process takes after a kill.
type slot struct {
	letter string
	link   *dbtest.Proxy // nil on SQLite
	member atomic.Pointer[member]
}

type member struct {
	*node
	name     string
	program  string
	launched time.Time
}

func newSQLiteCluster(t *testing.T) *cluster {
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	return &cluster{site: s, shop: s.newShop(), slots: []*slot{{letter: "a"}, {letter: "b"}}}
}

func newServerCluster(t *testing.T) *cluster {
	servers := dbtest.StartPair(t)
	c := &cluster{site: newSite(t, servers.NewDatabase), servers: servers}
	for _, letter := range []string{"a", "b", "c"} {
		c.slots = append(c.slots, &slot{letter: letter, link: dbtest.StartProxy(t, c.database)})
	}
	c.endpoint = dbtest.StartProxy(t, c.database)
	c.database = c.endpoint.Address()
	c.setenv("SHOP", c.database)
	c.shop = openShop(t, c.database)
	return c
}

// prepare has a program create the database, and writes a revision of the file.
func (c *cluster) prepare(program string, revision int) {
	if nanos, err := exec.Command("date", "+%N").Output(); err != nil || strings.Contains(string(nanos), "N") {
		dbtest.Skip(c.t, "the ledger needs a date command that knows %N")
	}
	c.program = program
	c.feedLock = func(string) string { return "feeds" }
	c.erp = startERP(c.t, c.path("ledger"))
	c.setenv("ERP", c.erp.url)
	c.setenv("NODE", "command")
	c.setenv("FEED_LOCK", "feeds")
	c.configure("")
	c.migrate()
	c.revise(revision)
	c.write("act.sh", actScript)
	c.write("worker.sh", workerScript)
	c.db = openShop(c.t, c.database)
	c.installTriggers()
	c.shop.exec("CREATE TABLE orders (id BIGINT PRIMARY KEY, sent INT NOT NULL DEFAULT 0)")
	c.t.Cleanup(func() {
		c.keep("ledger", strings.Join(c.lines("ledger"), "\n"))
		c.keep("timeline", (&evidence{Faults: c.faults}).timeline())
	})
}

// migrate has no time limit, since MySQL on a busy machine can take minutes.
func (c *cluster) migrate() {
	migrate := c.command(c.t.Context(), "migrate")
	migrate.Path = c.program
	if out, err := migrate.CombinedOutput(); err != nil {
		c.t.Fatalf("belfry migrate: %v\n%s", err, out)
	}
}

func (c *cluster) revise(revision int) {
	c.revision = revision
	c.write("belfry.yaml", soakConfig(revision)+"\ncron_token: "+c.cronToken+"\napi_token: "+c.apiToken+"\n")
}

func (c *cluster) startAll() {
	for _, s := range c.slots {
		c.start(s)
	}
}

func (c *cluster) start(s *slot) {
	m := &member{name: fmt.Sprint(s.letter, len(c.members)), program: c.program, launched: time.Now()}
	own := *c.site
	own.env = slices.Clone(own.env)
	own.setenv("NODE", m.name)
	own.setenv("FEED_LOCK", c.feedLock(s.letter))
	if s.link != nil {
		own.database = s.link.Address()
		own.setenv("SHOP", own.database)
	}
	serve := own.command(context.Background(), "serve")
	serve.Path = c.program
	m.node = own.serveCommand(serve)
	// This runs before the node's own clean-up, and keeps its log for -artifacts.
	c.t.Cleanup(func() { c.keep(m.name+".log", m.log()) })
	c.members = append(c.members, m)
	s.member.Store(m)
}

func (c *cluster) keep(name, text string) {
	check(c.t, os.WriteFile(filepath.Join(c.t.ArtifactDir(), name), []byte(text), 0o600))
}

// nameOf finds the member that had a process id at a time, since ids are used again.
func (c *cluster) nameOf(pid int, at time.Time) string {
	for _, m := range slices.Backward(c.members) {
		if m.process.Pid == pid && m.launched.Before(at.Add(clockStep)) {
			return m.name
		}
	}
	return fmt.Sprint("process ", pid)
}

func (c *cluster) executions() []*execution {
	executions, err := readLedger(c.lines("ledger"))
	check(c.t, err)
	return executions
}

func (c *cluster) engine() string {
	if c.servers == nil {
		return "SQLite"
	}
	version := c.db.column("SELECT VERSION()")[0]
	number, _, _ := strings.Cut(version, "-")
	if strings.Contains(version, "MariaDB") {
		return "MariaDB " + number
	}
	return "MySQL " + number
}

// await fails the test if something never happens, but lets a long soak go on to its verdict.
func (c *cluster) await(what string, happened func() bool) bool {
	for deadline := time.Now().Add(2 * patience); !happened(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Errorf("at %s, gave up waiting for %s", clockTime(time.Now()), what)
			return false
		}
	}
	return true
}

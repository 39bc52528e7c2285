package e2e

import (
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

// soakTimeout is the nodes' node_timeout. A busy machine may starve a node for
// that long, so the checker goes by the evictions that took place.
const soakTimeout = 3 * time.Second

var soakConfig = `
node_timeout: ` + soakTimeout.String() + `
shutdown_timeout: 1s
sources:
  shop: ${SHOP}
tasks:
  feed.build: {lock: "${FEED_LOCK}", command: exec sh act.sh feeds - 0.05}
  feed.publish: {lock: "${FEED_LOCK}", command: exec sh act.sh feeds - 0.1}
  feed.check: {lock: "${FEED_LOCK}", schedule: every 1s, command: exec sh act.sh feeds - 0.02}
  beat: {schedule: every 1s, command: exec sh act.sh beat - 0.05}
  daily: {once_per_date: success, command: exec sh act.sh daily "$BELFRY_DATE" 0.05}
  orders:
    source: shop
    items:
      select: SELECT id FROM orders WHERE sent = 0 ORDER BY id LIMIT :limit
      done: UPDATE orders SET sent = 1 WHERE id = :item_id
      batch: 30
      backoff: 200ms
    command: exec sh act.sh orders "$BELFRY_ITEM_ID" 0.02
jobs:
  mail: {max_attempts: 100, backoff: 200ms, command: read -r n; exec sh act.sh - "$n" 0.1}
  keepalive: {priority: 10, max_attempts: 100, backoff: 200ms, schedule: every 1s, command: exec sh act.sh - - 0.05}
`

var (
	soakWork      = []string{"feed.build", "feed.publish", "feed.check", "beat", "daily", "orders", "mail", "keepalive"}
	soakSchedules = []string{"feed.check", "beat", "keepalive"}
)

// A cluster is a site with several nodes that faults are done to.
type cluster struct {
	*site
	server *dbtest.Server // nil on SQLite
	// db is Belfry's database and shop the application's, both past the proxies.
	db, shop shop
	// feedLock names the lock that a slot gives to the feed tasks.
	feedLock func(slot string) string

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
	launched time.Time
}

func newSQLiteCluster(t *testing.T) *cluster {
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	c := &cluster{site: s, shop: s.newShop(), slots: []*slot{{letter: "a"}, {letter: "b"}}}
	return c.prepare()
}

func newServerCluster(t *testing.T) *cluster {
	server := dbtest.StartServer(t)
	s := newSite(t, server.NewDatabase)
	c := &cluster{site: s, server: server, shop: openShop(t, s.database)}
	for _, letter := range []string{"a", "b", "c"} {
		c.slots = append(c.slots, &slot{letter: letter, link: dbtest.StartProxy(t, s.database)})
	}
	return c.prepare()
}

func (c *cluster) prepare() *cluster {
	if nanos, err := exec.Command("date", "+%N").Output(); err != nil || strings.Contains(string(nanos), "N") {
		dbtest.Skip(c.t, "the ledger needs a date command that knows %N")
	}
	c.feedLock = func(string) string { return "feeds" }
	c.configure("")
	c.belfry("migrate").want(c.t, 0)
	c.configure(soakConfig)
	c.write("act.sh", ledgerScript)
	c.db = openShop(c.t, c.database)
	c.installTriggers()
	c.shop.exec("CREATE TABLE orders (id BIGINT PRIMARY KEY, sent INT NOT NULL DEFAULT 0)")
	return c
}

func (c *cluster) startAll() {
	for _, s := range c.slots {
		c.start(s)
	}
}

func (c *cluster) start(s *slot) {
	m := &member{name: fmt.Sprint(s.letter, len(c.members)), launched: time.Now()}
	own := *c.site
	own.env = slices.Clone(own.env)
	own.setenv("NODE", m.name)
	own.setenv("FEED_LOCK", c.feedLock(s.letter))
	if s.link != nil {
		own.database = s.link.Address()
		own.setenv("SHOP", own.database)
	}
	m.node = own.serve()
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

package e2e

import (
	"database/sql"
	"net/http"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// newWriter starts a server with the database shop and a user of that name. It returns
// the address for root, and the one for that user, whom read_only applies to.
func newWriter(t *testing.T) (root shop, address string) {
	first := dbtest.StartServer(t).NewDatabase()
	admin := openShop(t, first)
	admin.exec("CREATE DATABASE shop CHARACTER SET utf8mb4")
	admin.exec("CREATE USER shop@localhost")
	admin.exec("GRANT ALL ON shop.* TO shop@localhost")
	address = first[:strings.LastIndex(first, "/")] + "/shop"
	return openShop(t, address), strings.Replace(address, "root@", "shop@", 1)
}

// copyTo leaves replica as replication would have, once it had caught up.
func (s shop) copyTo(replica shop) {
	for _, table := range s.column("SHOW TABLES") {
		var name, definition string
		check(s.t, s.pool.QueryRow("SHOW CREATE TABLE "+table).Scan(&name, &definition))
		replica.exec(definition)
		rows, err := s.pool.Query("SELECT * FROM " + table)
		check(s.t, err)
		replica.insertAll(table, rows)
	}
}

func (s shop) insertAll(table string, rows *sql.Rows) {
	defer rows.Close()
	columns, err := rows.Columns()
	check(s.t, err)
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(any)
	}
	for rows.Next() {
		check(s.t, rows.Scan(values...))
		s.exec("INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(values)-1)+")", values...)
	}
	check(s.t, rows.Err())
}

func (n *node) health() int { return n.request(http.MethodGet, "/healthz", "").HTTP }

func TestNodesFollowAFailoverToANewWriter(t *testing.T) {
	t.Parallel()
	oldWriter, oldAddress := newWriter(t)
	promoted, promotedAddress := newWriter(t)
	// Nor may a server in safe-updates mode stop any of this.
	oldWriter.exec("SET GLOBAL sql_safe_updates = 1")
	promoted.exec("SET GLOBAL sql_safe_updates = 1")
	oldWriter.exec("CREATE TABLE visits (n INT)")
	endpoint := dbtest.StartProxy(t, oldAddress)
	s := newSite(t, endpoint.Address)
	s.configure(`
workers: 2
sources: {shop: "${BELFRY_DATABASE}"}
tasks:
  visit: {source: shop, sql: INSERT INTO visits VALUES (1)}
jobs:
  send: {command: 'echo "$BELFRY_JOB_ID" >>sent; sh send.sh; echo "$BELFRY_JOB_ID" >>ended'}
`)
	gate := s.newGate("send")
	nodes := []*node{s.serve(), s.serve()}
	nodes[0].trigger("visit").want(t, 200, "ok")
	const jobs, running = 12, 4
	s.importJobs("send", jobs)
	gate.awaitRun(running)

	oldWriter.exec("SET GLOBAL read_only = 1")
	gate.open()
	dbtest.Eventually(t, "the running jobs to end unrecorded", func() bool { return len(s.lines("ended")) == running })
	for _, n := range nodes {
		if got := n.health(); got != http.StatusServiceUnavailable {
			t.Errorf("/healthz answered %d while the server was read-only", got)
		}
	}
	oldWriter.copyTo(promoted)
	endpoint.Redirect(t, promotedAddress)

	// No request helps the nodes to find the new writer.
	gate.awaitRun(jobs)
	for _, n := range nodes {
		if got := n.health(); got != http.StatusOK {
			t.Errorf("/healthz answered %d once there was a writer", got)
		}
	}
	var ids []string
	for _, j := range list[job](nodes[0], "/jobs?type=send") {
		nodes[0].wantJob(j.ID.String(), 1, "null")
		ids = append(ids, j.ID.String())
	}
	if len(ids) != jobs {
		t.Errorf("there are %d jobs, want %d", len(ids), jobs)
	}
	wantSet(t, "the jobs that were sent", s.lines("sent"), ids...)

	// The source still has its connection to the old writer.
	nodes[0].trigger("visit").want(t, 200, "ok")
	wantSet(t, "visits on the new writer", promoted.column("SELECT n FROM visits"), "1", "1")
	s.belfry("tick").want(t, 0)
}

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

// sized is full under make test-full, and else small.
func sized(small, full int) int {
	if dbtest.Full() {
		return full
	}
	return small
}

// busyServer is a private server with its default of 151 connections, on which Belfry and the shop both live.
type busyServer struct {
	*site
	shop  shop
	tasks int
}

func newBusyServer(t *testing.T, server *dbtest.Server, settings, task string) busyServer {
	b := busyServer{site: newSite(t, server.NewDatabase), tasks: sized(45, 300)}
	b.shop = openShop(t, b.database)
	b.shop.exec("CREATE TABLE visits (n INT)")
	lines := []string{settings, `sources: {shop: "${BELFRY_DATABASE}"}`, "tasks:"}
	for i := range b.tasks {
		lines = append(lines, fmt.Sprintf("  t%d: %s", i, strings.ReplaceAll(task, "NUMBER", strconv.Itoa(i))))
	}
	b.configure(strings.Join(lines, "\n") + "\n")
	return b
}

func (b busyServer) triggerAll(n *node) (answers []<-chan answer) {
	for i := range b.tasks {
		answers = append(answers, n.triggerAside(fmt.Sprint("t", i)))
	}
	return answers
}

// wantRoom waits, since a connection that Belfry has closed stays on the server's list for a moment.
func (b busyServer) wantRoom(n *node, bound int) {
	b.t.Helper()
	visitor := openShop(b.t, b.database[:strings.LastIndex(b.database, "/")]+"/information_schema")
	name := b.database[strings.LastIndex(b.database, "/")+1:]
	dbtest.Eventually(b.t, fmt.Sprintf("at most %d connections", bound), func() bool {
		own := b.shop.pool.Stats().OpenConnections
		return len(visitor.column("SELECT id FROM processlist WHERE db = ?", name))-own <= bound
	})
	if got := n.health(); got != http.StatusOK {
		b.t.Errorf("/healthz answered %d", got)
	}
}

func (b busyServer) wantAllOK(answers []<-chan answer) {
	b.t.Helper()
	for _, answer := range answers {
		(<-answer).want(b.t, 200, "ok")
	}
	const refusals = "SHOW GLOBAL STATUS LIKE 'Connection_errors_max_connections'"
	var name, refused string
	check(b.t, b.shop.pool.QueryRow(refusals).Scan(&name, &refused))
	if refused != "0" {
		b.t.Errorf("the server refused %s connections", refused)
	}
}

func TestManyTasksLeaveTheShopItsConnections(t *testing.T) {
	t.Parallel()
	server := dbtest.StartServer(t)
	for name, c := range map[string]struct {
		settings string
		bound    int
	}{
		"default":  {"", 40},
		"smallest": {fmt.Sprint("max_connections: ", db.MinConnections), db.MinConnections},
	} {
		t.Run(name+"/commands", func(t *testing.T) {
			if _, err := exec.LookPath("flock"); err != nil {
				dbtest.Skip(t, "flock is not on PATH")
			}
			// Each waits for a shared lock on a file, which costs no processor time.
			b := newBusyServer(t, server, c.settings,
				"{command: 'echo >>started; flock -s gate true', app_lock: {source: shop, name: app.NUMBER}}")
			gate := flock.New(b.path("gate"))
			check(t, gate.Lock())
			defer gate.Close()
			n := b.serve()

			answers := b.triggerAll(n)
			dbtest.Eventually(t, "all to run at once", func() bool { return len(b.lines("started")) == b.tasks })
			b.wantRoom(n, c.bound)
			last := fmt.Sprint(b.tasks - 1)
			wantSet(t, "what others get", b.shop.column(
				"SELECT GET_LOCK(?, 0) + GET_LOCK(CONCAT(DATABASE(), ?), 0)", "app."+last, ".cron.t"+last), "0")
			b.belfry("run", "t0").want(t, 0, "already_running")

			check(t, gate.Unlock())
			b.wantAllOK(answers)
		})
		t.Run(name+"/sql", func(t *testing.T) {
			b := newBusyServer(t, server, c.settings, "{source: shop, sql: INSERT INTO visits VALUES (NUMBER)}")
			blocker, err := b.shop.pool.Conn(t.Context())
			check(t, err)
			defer blocker.Close()
			_, err = blocker.ExecContext(t.Context(), "LOCK TABLES visits WRITE")
			check(t, err)
			n := b.serve()

			answers := b.triggerAll(n)
			dbtest.Eventually(t, "all to start", func() bool {
				return len(list[run](n, "/runs?status=running&limit=1000")) == b.tasks
			})
			b.wantRoom(n, c.bound)
			wantText(t, "the metrics", n.request(http.MethodGet, "/metrics", b.apiToken).Body, "belfry_source_waiting{server=")

			_, err = blocker.ExecContext(t.Context(), "UNLOCK TABLES")
			check(t, err)
			b.wantAllOK(answers)
			wantSet(t, "visits", b.shop.column("SELECT COUNT(DISTINCT n) FROM visits"), fmt.Sprint(b.tasks))
		})
	}
	t.Run("due together", func(t *testing.T) {
		b := newBusyServer(t, server, fmt.Sprint("max_connections: ", db.MinConnections),
			"{source: shop, sql: INSERT INTO visits VALUES (NUMBER), schedule: '@every 1s'}")
		dbtest.Eventually(t, "ticks to run them all", func() bool {
			b.belfry("tick").want(t, 0)
			return len(b.shop.column("SELECT DISTINCT n FROM visits")) == b.tasks
		})
		wantSet(t, "how the runs ended", b.shop.column("SELECT DISTINCT status FROM belfry_runs"), "ok")
		b.wantAllOK(nil)
	})
}

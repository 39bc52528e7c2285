package e2e

import (
	"net/http"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const countingTask = `
tasks:
  feed: {command: echo "$BELFRY_RUN_ID" >> feed.ran}
`

func TestAWrongTokenRunsNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(countingTask)
		n := s.serve()

		for _, call := range []struct{ path, bearer string }{
			{"/cron/feed", ""},
			{"/cron/feed?token=", ""},
			{"/cron/feed?token=wrong", ""},
			{"/cron/feed?token=" + s.cronToken + "x", ""},
			{"/cron/feed?token=" + s.apiToken, ""},
			{"/cron/feed", "wrong"},
			{"/cron/no/such/task?token=wrong", ""},
			{"/api/v1/tasks/feed/run", ""},
			{"/api/v1/tasks/feed/run", s.cronToken},
		} {
			a := n.request(http.MethodPost, call.path, call.bearer).want(t, 403, "error forbidden")
			wantText(t, "the refusal of "+call.path, a.Message, "token")
		}
		n.trigger("no.such.task").want(t, 404, "error unknown_task")

		right := n.request(http.MethodPost, "/cron/Feed", s.cronToken).want(t, 200, "ok")
		wantSet(t, "runs of the command", s.lines("feed.ran"), right.RunID.String())
		if runs := list[run](n, "/runs"); len(runs) != 1 {
			t.Errorf("the history is %+v, want only the run with the right token", runs)
		}
	})
}

func TestABadFileStopsTheStartAndLosesNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(countingTask)
		s.belfry("run", "feed").want(t, 0, `"status":"ok"`)

		for yaml, parts := range map[string][]string{
			"tasks:\n  feed:\n    comand: echo\n":                         {"belfry.yaml:3", "comand", "command"},
			"tasks:\n  feed:\n    command: echo\n    timeout: soon\n":     {"belfry.yaml:4", "soon"},
			"tasks:\n  feed: {command: echo}\n  feed: {command: echo}\n":  {"belfry.yaml:3", "feed"},
			"tasks:\n  feed:\n    command: echo\n    expect: */5 * * * *": {"belfry.yaml:4", "put it in quotes"},
			"sources:\n  shop: ${NOT_SET_ANYWHERE}\n":                     {"belfry.yaml:2", "NOT_SET_ANYWHERE"},
			"timezone: Europe/Atlantis\n":                                 {"belfry.yaml:1", "Europe/Atlantis"},
		} {
			s.configure(yaml)
			s.belfry("check").want(t, 1, parts...)
			s.belfry("serve").want(t, 1, parts...)
		}

		s.configure(countingTask)
		runs := list[run](s.serve(), "/runs")
		if len(runs) != 1 || runs[0].Status != "ok" || runs[0].Trigger != "cli" {
			t.Errorf("the history is %+v, want the one run from before", runs)
		}
	})
}

func TestAMissingTableIsNamedAndKeepsParkedItems(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		shop := s.newShop("CREATE TABLE orders (id INTEGER, sent INTEGER)", "INSERT INTO orders VALUES (1, 0)")
		s.configure(`
sources: {shop: "${SHOP}"}
tasks:
  send:
    source: shop
    items:
      select: SELECT id FROM orders WHERE sent = 0 ORDER BY id LIMIT :limit
      done: UPDATE orders SET sent = 1 WHERE id = :item_id
    command: test "$BELFRY_ITEM_ID" != 1
  purge:
    source: shop
    sql: [DELETE FROM orders, DELETE FROM carts]
`)
		n := s.serve()
		n.trigger("send").want(t, 200, "ok")
		n.wantParked("1 waiting")

		wantText(t, "the error", n.trigger("purge").want(t, 500, "error sql").Message, "carts")
		wantSet(t, "orders after the failed purge", shop.column("SELECT id FROM orders"), "1")

		shop.exec("INSERT INTO orders VALUES (2, 0)")
		shop.exec("ALTER TABLE orders RENAME TO moved")
		wantText(t, "the error", n.trigger("send").want(t, 500, "error select").Message, "orders")
		s.belfry("run", "send").want(t, 1, "orders")

		shop.exec("ALTER TABLE moved RENAME TO orders")
		n.trigger("send").want(t, 200, "ok")
		wantSet(t, "sent orders", shop.column("SELECT id FROM orders WHERE sent = 1"), "2")
		n.wantParked("1 waiting")
	})
}

func TestARunThatCannotBeRecordedDoesNotStart(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(`
tasks:
  feed:
    at_most_once_per: 20h
    command: echo "$BELFRY_RUN_ID" >> feed.ran
`)
		n := s.serve()
		own := openShop(t, s.database)

		own.exec("ALTER TABLE belfry_runs RENAME TO moved")
		n.trigger("feed").want(t, 503, "error unavailable")
		wantText(t, "the log", n.log(), "belfry_runs")

		own.exec("ALTER TABLE moved RENAME TO belfry_runs")
		recorded := n.trigger("feed").want(t, 200, "ok")
		wantSet(t, "runs of the command", s.lines("feed.ran"), recorded.RunID.String())
	})
}

func TestAMySQLThatIsDownAnswers503UntilItIsBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	link := dbtest.StartProxy(t, s.database)
	s.database = link.Address()
	s.configure(countingTask)
	n := s.serve()
	before := n.trigger("feed").want(t, 200, "ok")

	link.Cut()
	wantText(t, "the answer", n.trigger("feed").want(t, 503, "error unavailable").Message, "database")
	n.request(http.MethodGet, "/api/v1/runs", s.apiToken).want(t, 503, "error unavailable")
	if health := n.request(http.MethodGet, "/healthz", ""); health.HTTP != 503 {
		t.Errorf("/healthz answered %d %s, want 503", health.HTTP, health.Body)
	}
	s.belfry("check").want(t, 1, "127.0.0.1")
	s.belfry("run", "feed").want(t, 1, "127.0.0.1")

	link.Restore()
	n.awaitHealth()
	after := n.trigger("feed").want(t, 200, "ok")
	wantSet(t, "runs of the command", s.lines("feed.ran"), before.RunID.String(), after.RunID.String())
	if runs := list[run](n, "/runs?status=ok"); len(runs) != 2 {
		t.Errorf("the history is %+v, want the runs before and after the outage", runs)
	}
}

func TestAFileThatIsNoSQLiteDatabaseIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return "sqlite:notes.txt" })
	s.configure(countingTask)
	const notes = "These are somebody's notes, and not a database."
	s.write("notes.txt", notes+"\n")

	s.belfry("check").want(t, 1, "notes.txt", "not a database")
	s.belfry("serve").want(t, 1, "notes.txt", "not a database")
	s.belfry("run", "feed").want(t, 1, "notes.txt", "not a database")

	wantSet(t, "the file", s.lines("notes.txt"), notes)
	wantSet(t, "runs of the command", s.lines("feed.ran"))
}

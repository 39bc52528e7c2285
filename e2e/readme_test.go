package e2e

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestTheReadmesWayInFromACrontab(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.withBelfryOnPath()
	s.write("lines", "30 3 * * * echo cleaned >"+s.path("done")+"\n")
	// The test has no crontab of its own, and a server would not return.
	const standIns = `crontab() { cat lines; }
belfry() { [ "$1" = serve ] || command belfry "$@"; }
set -e
`

	s.shell(standIns+recipe(t, "../README.md", "import crontab")).want(t, 0, "03:30")

	s.belfry("run", "echo-cleaned").want(t, 0)
	wantSet(t, "what the line wrote", s.lines("done"), "cleaned")
}

func TestTheReadmesWayInFromLaravel(t *testing.T) {
	app := newLaravel(t)
	app.edit(".env", "QUEUE_CONNECTION=", "DB_PASSWORD=not-in-use\nQUEUE_CONNECTION=") // the site overrides the database
	app.configure(recipe(t, "../README.md", "belfry:work"))
	app.edit("belfry.yaml", `schedule: "* * * * *", `, "") // only the test starts runs
	n := app.serve()

	n.trigger("laravel.schedule").want(t, 200, "ok")

	app.wantFate(t, n, fate{"scheduled", "completed", 1, "", "attempt 1"})
}

// The steps under "Try the example shop" in the README say what rings the bell, and how often.
func TestTheExampleRingsTheBellTwice(t *testing.T) {
	t.Parallel()
	s, _ := newExampleShop(t)
	s.edit("belfry.yaml", "[5s, 10m]", "[1ms, 10m]")
	s.edit("belfry.yaml", "backoff: 2s", "backoff: 1ms")
	s.belfry("import", "jobs", "jobs.jsonl").want(t, 0) // as make run does
	n := s.serve()

	n.trigger("shop.order.expire").want(t, 200, "ok")
	n.trigger("shop.order.expire").want(t, 200, "ok")

	dbtest.Eventually(t, "two notifications", func() bool { return len(list[notification](n, "/notifications")) >= 2 })
	var kinds []string
	for _, rung := range list[notification](n, "/notifications") {
		kinds = append(kinds, rung.Kind)
	}
	wantSet(t, "what rang the bell", kinds, "CRON_JOB_FAILED", "CRON_ITEM_FAILED")
}

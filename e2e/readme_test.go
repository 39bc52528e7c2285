package e2e

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// The steps under "Try it" in the README say what rings the bell, and how often.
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

package e2e

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

var nightlyChain = `
node_timeout: ` + nodeTimeout.String() + `
tasks:
  import: {command: echo "import $BELFRY_DATE" >>steps}
  prices: {after: import, retries: [1s], command: sh prices.sh && echo "prices $BELFRY_DATE" >>steps}
  feed: {after: [import, prices], command: echo "feed $BELFRY_DATE" >>steps}
`

func TestATickFollowsAChainToItsEnd(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(nightlyChain)
		s.newGate("prices").open()
		s.belfry("run", "feed", "--date", "2024-02-01").want(t, 0, `"reason":"waiting_for"`)
		s.belfry("run", "import", "--date", "2024-02-01").want(t, 0)

		s.belfry("tick", "-v").want(t, 0, `"runs":2`)
		s.belfry("tick", "-v").want(t, 0, `"runs":0`)

		wantSet(t, "the steps", s.lines("steps"), "import 2024-02-01", "prices 2024-02-01", "feed 2024-02-01")
		s.belfry("export", "markdown").want(t, 0, "| `feed` | After import and prices |")
	})
}

func TestNoDatesPileUpForAStepThatHasLeftItsChain(t *testing.T) {
	const first = "tasks:\n  import: {command: 'true'}\n"
	const chained = first + "  feed: {after: import, command: echo $BELFRY_DATE >>steps}\n"
	eachEngine(t, func(t *testing.T, s *site) {
		for _, without := range []string{first, first + "  feed: {command: 'true'}\n"} {
			s.configure(chained)
			s.belfry("tick").want(t, 0)
			s.configure(without)
			s.belfry("tick").want(t, 0)

			// A command with an old copy of the file does not bring the link back.
			s.configure(chained)
			s.belfry("run", "import", "--date", "2024-02-01").want(t, 0)
			s.belfry("tick").want(t, 0)
			wantSet(t, "the steps", s.lines("steps"))
		}
	})
}

func TestAdoptNamesTheDatesThatAChainHasMadeDue(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(nightlyChain + "environment: staging")
		s.belfry("run", "import", "--date", "2024-02-01").want(t, 0)

		s.belfry("adopt").want(t, 0, "prices: due in its chain for 2024-02-01")
	})
}

func TestAChainSurvivesKill9DuringAStep(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(nightlyChain)
		prices := s.newGate("prices")
		first := s.serve()
		s.belfry("backfill", "import", "--from", "2024-02-01", "--to", "2024-02-02").want(t, 0)
		prices.awaitRun(1)

		first.kill()
		s.serve()
		s.serve()
		prices.awaitRun(2)
		prices.open()

		dbtest.Eventually(t, "the chain to end", func() bool { return len(s.lines("steps")) >= 6 })
		wantSet(t, "the steps", s.lines("steps"),
			"import 2024-02-01", "prices 2024-02-01", "feed 2024-02-01",
			"import 2024-02-02", "prices 2024-02-02", "feed 2024-02-02",
		)
	})
}

func TestExampleFollowsItsNightlyChain(t *testing.T) {
	s, shop := newExampleShop(t)
	day := shop.column("SELECT day FROM sales WHERE order_id = 1051")[0]
	s.belfry("run", "shop.sales.report", "--date", day).want(t, 0, "waiting_for")

	s.belfry("run", "shop.sales.total", "--date", day).want(t, 0)
	s.belfry("tick").want(t, 0)

	wantSet(t, "the report", shop.column("SELECT body FROM reports WHERE day = ?", day),
		"Orders: 1. Revenue: 11.00. Rank among the days so far: 1.")
}

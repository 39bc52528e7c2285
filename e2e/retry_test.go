package e2e

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestAWaitingRetrySurvivesTheDeathOfItsNode(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		shop := newMailingShop(s, "backoff: [1h]", badAddress, badAddress)
		s.edit("belfry.yaml", "tasks:", "node_timeout: "+nodeTimeout.String()+`
tasks:
  feed: {command: sh feed.sh, lock: cron.mail}`)
		gate := s.newGate("feed")
		doomed := s.serve()
		other := s.serve()
		doomed.trigger("mail").want(t, 200, "ok")
		shop.exec("UPDATE orders SET email = ?", goodAddress)
		held := other.triggerAside("feed")
		gate.awaitRun(1)

		asker := doomed.signIn()
		asker.visit("/parked")
		asker.press("Retry all")
		asker.see("A retry of 2 items of mail is waiting")
		check(t, asker.page.Close())
		doomed.kill()

		b := other.signIn()
		b.visit("/parked")
		b.see("A retry of 2 items of mail is waiting")
		gate.open()
		(<-held).want(t, 200, "ok")
		dbtest.Eventually(t, "the items to leave the list", func() bool { return len(other.parked()) == 0 })
		shop.wantMailed("101", "102")
	})
}

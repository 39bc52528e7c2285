package e2e

import (
	"testing"

	"github.com/playwright-community/playwright-go"
)

// newMailingShop has a task "mail" that fails for an order with no @ in its
// address. Orders are numbered from 101, in the order of the addresses.
func newMailingShop(s *site, itemSettings string, addresses ...string) shop {
	shop := s.newShop("CREATE TABLE orders (id INTEGER, email VARCHAR(50), mailed INTEGER)")
	for i, address := range addresses {
		shop.exec("INSERT INTO orders VALUES (?, ?, 0)", 101+i, address)
	}
	s.configure(`
sources: {shop: "${SHOP}"}
tasks:
  mail:
    source: shop
    items: {
      select: "SELECT id, email FROM orders WHERE mailed = 0 ORDER BY id LIMIT :limit",
      done: "UPDATE orders SET mailed = 1 WHERE id = :item_id",
      ` + itemSettings + `
    }
    command: grep -q @ || { echo "order $BELFRY_ITEM_ID has no address" >&2; exit 1; }
`)
	return shop
}

func (s shop) wantMailed(ids ...string) {
	s.t.Helper()
	wantSet(s.t, "mailed orders", s.column("SELECT id FROM orders WHERE mailed = 1"), ids...)
}

const goodAddress, badAddress = "buyer@example.com", "none"

func TestBrokenItemsParkRingOnceAndAreRetried(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		// A parked item is due again by the next trigger.
		shop := newMailingShop(s, "batch: 4, backoff: [1ms], exhausted_after: 2",
			badAddress, badAddress, goodAddress, goodAddress, goodAddress, goodAddress, goodAddress)
		n := s.serve()
		b := n.signIn()

		if a := n.trigger("mail").want(t, 200, "ok"); a.Processed != 2 || a.Failed != 2 || a.Parked != 2 {
			t.Errorf("the first run answered %s, want 2 processed, 2 failed, 2 parked", a.Body)
		}
		n.wantParked("101 waiting", "102 waiting")
		b.visit("/parked")
		b.see("order 101 has no address", "order 102 has no address")
		check(t, expect.Locator(b.bell(0)).ToBeVisible())

		n.trigger("mail").want(t, 200, "ok")
		n.wantParked("101 exhausted", "102 exhausted")
		n.trigger("mail").want(t, 200, "ok")
		shop.wantMailed("103", "104", "105", "106", "107")
		if attempts := n.parked()["102"].Attempts; attempts != 3 {
			t.Errorf("order 102 has had %d attempts, want 3", attempts)
		}

		const lastError = "order 102 has no address"
		b.visit("/tasks")
		b.click(b.bell(1))
		b.click(b.link(lastError))
		b.see("Items of a notification", "order 101 has no address")
		b.click(b.named("link", "102"))
		check(t, expect.Page(b.page).ToHaveURL(n.url+"/parked/"+n.parked()["102"].ID.String()))
		b.see("Item 102", lastError)

		shop.exec("UPDATE orders SET email = ? WHERE id = 102", goodAddress)
		b.press("Retry")
		b.seeRetryReport("1 done")
		shop.wantMailed("102", "103", "104", "105", "106", "107")
		n.wantParked("101 exhausted")

		// The notification has a link for as long as one of its items is parked.
		b.visit("/notifications")
		b.click(b.link(lastError))
		b.click(b.named("link", "101"))
		b.press("Clear")
		b.told("Cleared 1 item")
		b.visit("/notifications")
		b.see(lastError)
		check(t, expect.Locator(b.link(lastError)).ToHaveCount(0))
		if all := list[notification](n, "/notifications"); len(all) != 1 || all[0].Kind != "CRON_ITEM_FAILED" || all[0].URL != "" {
			t.Errorf("the notifications are %+v, want one CRON_ITEM_FAILED with no link", all)
		}
	})
}

func TestClearStartsAfreshAndDismissLeavesOut(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		shop := newMailingShop(s, "batch: 4, backoff: [1h]", badAddress, badAddress, badAddress, badAddress, goodAddress)
		n := s.serve()
		b := n.signIn()

		// A whole batch of broken orders does not hold up the one behind them.
		n.trigger("mail").want(t, 200, "ok")
		n.trigger("mail").want(t, 200, "ok")
		shop.wantMailed("105")
		shop.exec("UPDATE orders SET email = ?", goodAddress)

		b.openParked("101")
		b.press("Clear")
		b.told("Cleared 1 item", "afresh")

		for _, id := range []string{"102", "103"} {
			check(t, b.page.GetByRole("checkbox", playwright.PageGetByRoleOptions{Name: id}).Check())
		}
		b.press("Dismiss selected")
		b.press("Dismiss 2 items")
		b.told("Dismissed 2 items")
		n.wantParked("102 dismissed", "103 dismissed", "104 waiting")

		n.trigger("mail").want(t, 200, "ok")
		shop.wantMailed("101", "105")
		n.wantParked("102 dismissed", "103 dismissed", "104 waiting")
	})
}

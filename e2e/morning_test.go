package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/playwright-community/playwright-go"
)

func TestAnAdministratorsMorning(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		var rows, withoutAddress []string
		for id := 1001; id <= 1300; id++ {
			fault := "product"
			if id%3 != 0 {
				fault = "address"
				withoutAddress = append(withoutAddress, fmt.Sprint(id))
			}
			rows = append(rows, fmt.Sprintf("(%d, '%s', 0)", id, fault))
		}
		shop := s.newShop("CREATE TABLE orders (id INTEGER, lacks VARCHAR(10), mailed INTEGER)",
			"INSERT INTO orders VALUES "+strings.Join(rows, ","))
		s.configure(`
sources: {shop: "${SHOP}"}
tasks:
  mail:
    source: shop
    items:
      select: SELECT id, lacks FROM orders WHERE mailed = 0 ORDER BY id LIMIT :limit
      done: UPDATE orders SET mailed = 1 WHERE id = :item_id
      batch: 300
      concurrency: 4
      backoff: [1h]
      exhausted_after: 1
      failing_after: none
    command: |
      read -r row
      for part in address product; do
        case $row in *$part*) echo "order $BELFRY_ITEM_ID has no $part" >&2; exit 1;; esac
      done
`)
		n := s.serve()
		n.trigger("mail").want(t, 200, "ok")
		others := n.parked()
		for _, id := range withoutAddress {
			delete(others, id)
		}

		b := n.signIn()
		b.click(b.bell(1))
		b.see("300", "mail")
		b.click(b.named("link", "Overview"))
		b.see("200 items", "has no address", "100 items", "has no product")

		shop.exec("UPDATE orders SET lacks = '' WHERE lacks = 'address'")
		cause := b.main().GetByRole("listitem").Filter(playwright.LocatorFilterOptions{HasText: "has no address"})
		b.click(cause.GetByRole("button", playwright.LocatorGetByRoleOptions{Name: regexp.MustCompile("^Retry")}))
		b.seeRetryReport("200 done")

		shop.wantMailed(withoutAddress...)
		if left := n.parked(); len(left) != 100 || !maps.Equal(left, others) {
			t.Errorf("%d items are parked, want the 100 that have no product, as they were", len(left))
		}
		b.click(b.named("link", "Parked"))
		b.see("100 items", "has no product")
		check(t, expect.Locator(b.main()).Not().ToContainText("has no address"))
	})
}

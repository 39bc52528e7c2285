package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/playwright-community/playwright-go"
)

// TestPicturesForTheManual is `make screenshots`. It uses the example shop as its README says, and waits as a reader would.
func TestPicturesForTheManual(t *testing.T) {
	if screenshots == "" {
		t.Skip("make screenshots runs this")
	}
	s, _ := newExampleShop(t)
	day := func(back int) string { return time.Now().UTC().AddDate(0, 0, -back).Format(time.DateOnly) }
	s.belfry("import", "jobs", "jobs.jsonl").want(t, 0)
	s.belfry("backfill", "shop.sales.total", "--from", day(24), "--to", day(4)).want(t, 0)
	s.belfry("run", "shop.log.clean").want(t, 0)
	n := s.serve()
	b := n.signIn()
	take := func(name, path string, height int, texts ...string) {
		check(t, b.page.SetViewportSize(wide, height))
		b.visit(path)
		b.see(texts...)
		_, err := b.page.Screenshot(playwright.PageScreenshotOptions{Path: new(filepath.Join(screenshots, name+".png"))})
		check(t, err)
	}

	n.trigger("shop.order.expire").want(t, 200, "ok")
	dbtest.Eventually(t, "the parked orders to be due", func() bool { return n.parked()["1003"].isDue() })
	n.trigger("shop.order.expire")
	payment := n.awaitJob("type=erp.payment.sync", "the payment's second attempt", func(j job) bool {
		return j.Attempts >= 2 && j.Status == "pending" && j.LastError == "not ready yet: order 1012 has not been sent"
	}).ID.String()
	s.enqueue("erp.order.send", `{"order": 1012}`)
	generating := n.triggerAside("shop.feed.generate")

	take("parked", "/parked", 800, "1001", "By cause")
	take("task", "/tasks/shop.sales.total?month="+day(14)[:len("2006-01")], 1030, "shop.sales.total")
	take("overview", "/", 900, "shop.order.expire", "shop.feed.generate")
	n.awaitJobEnd(payment)
	take("job", "/jobs/"+payment, 800, "Completed", "not ready yet")
	<-generating
}

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/joho/godotenv"
)

// These tests follow examples/shop/README.md, one section each.

func newExampleShop(t *testing.T) (*site, shop) {
	s := newSite(t, func() string { return "sqlite:belfry.db" })
	printed := s.belfry("init", "--example")
	env, err := godotenv.Read(s.path(".env"))
	check(t, err)
	s.cronToken = env["CRON_TOKEN"]
	s.apiToken = env["API_TOKEN"]
	s.password = env["BELFRY_ADMIN_PASSWORD"]
	printed.want(t, 0, s.password, "/cron/shop/order/expire?token="+s.cronToken)
	return s, openShop(t, "sqlite:"+s.path("shop.db"))
}

func TestExampleParksAnOrderAndGetsItBack(t *testing.T) {
	t.Parallel()
	s, shop := newExampleShop(t)
	s.edit("belfry.yaml", "every 1m", "every 1h") // the counts are those before the schedule fires
	n := s.serve()
	b := n.signIn()

	if a := n.trigger("shop.order.expire").want(t, 200, "ok"); a.Processed != 7 {
		t.Errorf("the first call answered %s, want 7 processed", a.Body)
	}
	n.wantParked("1001 waiting", "1002 waiting", "1003 waiting")

	dbtest.Eventually(t, "the parked orders to be due", func() bool { return n.parked()["1003"].isDue() })
	if a := n.trigger("shop.order.expire").want(t, 200, "ok"); a.Processed != 7 {
		t.Errorf("the second call answered %s, want 7 processed", a.Body)
	}
	n.wantParked("1001 exhausted", "1002 exhausted", "1003 exhausted")

	b.visit("/")
	b.click(b.bell(1))
	b.click(b.link("shop.order.expire"))
	b.see("Items of a notification", "1001", "1002")
	b.click(b.named("link", "1003"))
	b.see("Item 1003", "run shop.order.fix_email")

	for order, fix := range map[string]string{"1001": "shop.order.fix_email", "1002": "shop.order.fix_product"} {
		b.visit("/tasks/" + fix)
		b.press("Run now")
		b.told(fix)
		b.openParked(order)
		b.press("Retry")
		b.seeRetryReport("1 done")
	}
	n.wantParked("1003 exhausted")
	wantSet(t, "expired orders among the three",
		shop.column("SELECT id FROM orders WHERE id <= 1003 AND state = 'expired'"), "1001", "1002")
	wantSet(t, "mails about order 1001", shop.column("SELECT recipient FROM outbox WHERE subject LIKE '%1001%'"), "buyer1001@example.com")
}

func TestExampleRingsTheBellByItself(t *testing.T) {
	t.Parallel()
	s, shop := newExampleShop(t)
	s.edit("belfry.yaml", "every 1m", "every 1s")
	s.edit("belfry.yaml", "[5s, 10m]", "[100ms, 10m]")
	n := s.serve()

	dbtest.Eventually(t, "the bell", func() bool { return len(list[notification](n, "/notifications")) > 0 })
	n.wantParked("1001 exhausted", "1002 exhausted", "1003 exhausted")
	dbtest.Eventually(t, "the clocks to be reordered", func() bool {
		return len(shop.column("SELECT sku FROM reorders WHERE sku = 'CLOCK' AND quantity = 40")) == 1
	})
}

func TestExamplePaymentWaitsForItsOrder(t *testing.T) {
	t.Parallel()
	s, _ := newExampleShop(t)
	s.edit("belfry.yaml", "[5s, 10s, 20s, 1m]", "[1s]")
	s.belfry("import", "jobs", "jobs.jsonl").want(t, 0, "Added 10 jobs")
	n := s.serve()

	payment := n.awaitJob("type=erp.payment.sync", "the payment to wait", func(j job) bool {
		return j.LastError == "not ready yet: order 1012 has not been sent"
	})
	wantSet(t, "the early payment", s.lines("erp/payment-1012.json"))
	s.enqueue("erp.order.send", `{"order": 1012}`)

	if j := n.awaitJobEnd(payment.ID.String()); j.Status != "completed" {
		t.Errorf("the payment is %s: %s", j.Status, j.LastError)
	}
	wantText(t, "the booked payment", strings.Join(s.lines("erp/payment-1012.json"), ""), "2400")
}

func TestExampleSurvivesAnOutageOfTheERP(t *testing.T) {
	t.Parallel()
	s, _ := newExampleShop(t)
	s.edit("belfry.yaml", "every 1m", "every 1h")
	s.edit("belfry.yaml", "probe: 5s", "probe: 500ms")
	s.edit("belfry.yaml", "rate: 5/s", "rate: 50/s")
	s.write("erp-down", "")
	s.belfry("import", "jobs", "outage.jsonl").want(t, 0, "Added 20 jobs")
	n := s.serve()
	rung := func(times int) func() bool {
		return func() bool { return len(list[notification](n, "/notifications")) == times }
	}
	dbtest.Eventually(t, "the bell", rung(1))
	b := n.signIn()
	b.visit("/services")
	b.see("Down", "remove the file erp-down")

	check(t, os.Remove(s.path("erp-down")))

	n.awaitJobs("completed", 20)
	dbtest.Eventually(t, "the bell for the recovery", rung(2))
}

func TestExampleFixesAFailedJob(t *testing.T) {
	t.Parallel()
	s, shop := newExampleShop(t)
	s.belfry("import", "jobs", "jobs.jsonl").want(t, 0)
	n := s.serve()

	receipt := n.awaitJob("status=failed", "the receipt to fail", func(j job) bool { return j.Type == "shop.receipt.send" })
	wantText(t, "the error", receipt.LastError, "the order has no @", "shop.order.fix_email")
	s.belfry("run", "shop.order.fix_email", "--param", "order=1016", "--param", "email=buyer1016@example.com").want(t, 0)
	if a := n.request(http.MethodPost, "/api/v1/jobs/"+receipt.ID.String()+"/retry", n.apiToken); a.HTTP >= 300 {
		t.Fatalf("retry: HTTP %d %s", a.HTTP, a.Body)
	}

	n.wantJob(receipt.ID.String(), 3, `{"rows_affected":1}`)
	wantSet(t, "receipts for order 1016", shop.column("SELECT recipient FROM outbox WHERE subject LIKE '%1016'"), "buyer1016@example.com")
}

func TestExampleRunsIntoALock(t *testing.T) {
	t.Parallel()
	s, shop := newExampleShop(t)
	// The example's pause becomes a gate.
	gate := s.newGate("pause")
	check(t, os.WriteFile(s.path("sleep"), []byte("#!/bin/sh\nPATH=${PATH#*:} exec sh pause.sh\n"), 0o700))
	s.setenv("PATH", s.dir+":"+os.Getenv("PATH"))
	n := s.serve()

	generating := n.triggerAside("shop.feed.generate")
	gate.awaitRun(1)
	n.trigger("shop.feed.publish").want(t, 200, "skipped already_running")
	gate.open()
	(<-generating).want(t, 200, "ok")
	n.trigger("shop.feed.publish").want(t, 200, "ok")

	text, err := os.ReadFile(s.path("products.json"))
	check(t, err)
	var products []struct {
		SKU   string
		Stock json.Number
	}
	check(t, json.Unmarshal(text, &products))
	var stock []string
	for _, product := range products {
		stock = append(stock, product.SKU+" "+product.Stock.String())
	}
	wantSet(t, "the feed", stock, shop.column("SELECT sku || ' ' || stock FROM products")...)
}

func TestExampleMeetsAGuard(t *testing.T) {
	t.Parallel()
	s, shop := newExampleShop(t)
	olderThan := func(days string) []string {
		return shop.column("SELECT id FROM log WHERE created_at < datetime('now', ?)", "-"+days+" days")
	}

	s.belfry("run", "shop.log.clean").want(t, 0, "rows_affected")
	wantSet(t, "lines older than 30 days", olderThan("30"))

	s.belfry("run", "shop.log.clean", "--param", "days=7").want(t, 0, "ran_recently")
	if len(olderThan("7")) == 0 {
		t.Error("no line older than 7 days is left for the forced run")
	}

	s.belfry("run", "shop.log.clean", "--force", "--param", "days=7").want(t, 0, "rows_affected")
	wantSet(t, "lines older than 7 days", olderThan("7"))
}

func TestExampleFillsInPastDays(t *testing.T) {
	t.Parallel()
	s, shop := newExampleShop(t)

	s.belfry("run", "shop.commission.book").want(t, 0, "rows_affected")
	s.belfry("run", "shop.commission.book").want(t, 0, "already_ran")
	week := openShop(t, "sqlite:"+s.path("belfry.db")).column("SELECT business_date FROM belfry_runs WHERE status = 'ok' ORDER BY id")
	if len(week) != 7 {
		t.Fatalf("the runs were for %v, want a week", week)
	}
	wantSet(t, "commissions", shop.column("SELECT order_id || ' ' || amount_cents FROM commissions"),
		shop.column("SELECT order_id || ' ' || (total_cents / 20) FROM sales WHERE state = 'paid' AND day BETWEEN ? AND ?",
			week[0], week[6])...)
	if len(shop.column("SELECT order_id FROM commissions")) == 0 {
		t.Error("no commission was booked")
	}

	days := shop.column("SELECT day FROM sales WHERE order_id IN (1051, 1053) ORDER BY day")
	s.belfry("backfill", "shop.sales.total", "--from", days[0], "--to", days[1]).want(t, 0, "3 ok")
	wantSet(t, "the totals", shop.column("SELECT orders || ' ' || revenue_cents FROM daily_sales"), "1 1100", "1 6400", "1 1440")
}

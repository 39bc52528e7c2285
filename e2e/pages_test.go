package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func newSQLiteSite(t *testing.T) *site {
	return newSite(t, func() string { return dbtest.SQLite(t) })
}

// markup is a text that would become an element, in a page's text or in an attribute.
func markup(what string) string { return `"><u data-raw>` + what + `</u>` }

// newBusyNode has something of everything, in long words and with markup wherever data gets in.
func newBusyNode(s *site) *node {
	t := s.t
	long := strings.Repeat("unbroken", 15)
	shop := s.newShop("CREATE TABLE orders (id TEXT)")
	for _, id := range []string{"1001", "1002", markup("id"), long} {
		shop.exec("INSERT INTO orders VALUES (?)", id)
	}
	s.write("output", markup("output")+" "+long+"\n"+strings.Repeat("one more line\n", 60))
	s.write("error", markup("error")+" at https://erp.example.com/"+long+"\n")
	hold := s.newGate("hold")
	s.write("stopped.yaml", "tasks: {shop.images: {command: cat output, runs_on: images}}")
	s.belfry("tick", "--config", "stopped.yaml").want(t, 0)
	s.configure(`
sources: {shop: "${SHOP}"}
pools:
  broken: {command: cat error >&2; exit 1}
  shop.application: {command: "echo '{\"ready\":1}'; read -r call; sh hold.sh"}
services:
  warehouse: {description: Takes the orders., rate: 600/m, burst: 5, concurrency: 4, break_after: 1, probe: 1h, down_on: exit_1}
tasks:
  shop.stock: {command: cat error >&2; exit 1, service: warehouse}
  shop.order.send_confirmation_to_the_warehouse_and_the_buyer:
    description: Mails each order.
    source: shop
    items:
      select: SELECT id FROM orders LIMIT :limit
      backoff: [1h]
      exhausted_after: 1
      link: "https://shop.example.com/orders/{item_id}"
    command: &fail cat output; cat error >&2; exit 1
  shop.broken: {command: *fail, expect: "0 3 1 1 *", params: {note: {default: none}}}
  shop.held: {command: cat output; sh hold.sh, lock: feeds}
  shop.guarded: {command: cat output, lock: feeds, at_most_once_per: 20h, schedule: "30 3 1 1 *"}
  shop.dated: {command: 'test "$BELFRY_DATE" != 2024-02-02', once_per_date: success, dates: yesterday}
  shop.paused: {command: cat output, once_per_date: success, dates: yesterday}
  shop.dated.follower: {command: *fail, after: [shop.dated, shop.broken]}
jobs:
  erp.order.send_to_the_warehouse_and_the_accountant: {command: *fail, max_attempts: 1}
  erp.waiting: {command: *fail, backoff: [1h]}
  erp.done: {command: cat, schedule: "0 4 1 1 *"}
  erp.held: {command: sh hold.sh, timeout: 1h}
  erp.pooled: {pool: shop.application, timeout: 1h}
  erp.pool_down: {pool: broken}
  erp.service_down: {command: cat, service: warehouse}
`)
	payload := `{"note": "\` + markup("payload") + long + `"}`
	failed := s.enqueue("erp.order.send_to_the_warehouse_and_the_accountant", payload)
	done := s.enqueue("erp.done", payload)
	s.enqueue("erp.waiting", payload, "--order-key", markup("order key")+long)
	s.enqueue("erp.waiting", "{}")
	s.enqueue("erp.done", "{}", "--order-key", markup("order key")+long)
	s.enqueue("erp.held", payload)
	s.enqueue("erp.pooled", payload)
	s.enqueue("erp.pool_down", payload)
	s.belfry("run", "shop.stock").want(t, 1)
	s.enqueue("erp.service_down", payload)
	s.belfry("run", "shop.broken", "--param", "note="+markup("param")).want(t, 1)
	s.belfry("backfill", "shop.dated", "--from", "2024-02-01", "--to", "2024-02-03").want(t, 1)

	n := s.serve()
	n.trigger("shop.order.send_confirmation_to_the_warehouse_and_the_buyer").want(t, 200, "ok")
	n.trigger("shop.guarded").want(t, 200, "ok")
	n.trigger("shop.guarded").want(t, 200, "ok ran_recently")
	n.request(http.MethodPost, "/api/v1/tasks/shop.paused/pause", n.apiToken).want(t, 200, "ok")
	n.trigger("shop.paused").want(t, 200, "skipped paused")
	held := n.triggerAside("shop.held")
	hold.awaitRun(3)
	t.Cleanup(func() {
		hold.open()
		<-held
	})
	n.awaitJobEnd(failed)
	n.awaitJobEnd(done)
	if a := n.request(http.MethodPost, "/api/v1/parked/"+n.parked()["1001"].ID.String()+"/dismiss", n.apiToken); a.HTTP >= 300 {
		t.Fatalf("dismiss: HTTP %d %s", a.HTTP, a.Body)
	}
	s.belfry("hold", "--reason", markup("reason")+long).want(t, 0)
	return n
}

func TestEveryPage(t *testing.T) {
	t.Parallel()
	t.Run("empty", func(t *testing.T) {
		t.Parallel()
		s := newSQLiteSite(t)
		s.configure("")
		w := s.serve().newSweep("empty")
		w.crawl()
		_, err := w.page.Goto(w.node.url + missingPage)
		check(t, err)
		w.inspect()
		w.saw(map[string][]string{"/parked": {"Nothing is parked"}, "/notifications": {"All is quiet"}})

		w.resize(narrow)
		evaluate[string](w.tab, `Object.assign(document.querySelector("h1").style,
			{color: "#eee", whiteSpace: "pre", textIndent: "400px"}).color`)
		wantText(t, "what is found on a spoilt page", strings.Join(evaluate[[]string](w.tab, "inspect.overflows()"), ""), "<h1")
		evaluate[string](w.tab, `document.querySelector("h1").style.textIndent = ""`)
		violations := evaluate[[]string](w.tab, "inspect.violationsOfLook()")
		wantText(t, "what is found on a spoilt page", strings.Join(violations, ""), "color-contrast")
	})

	t.Run("busy", func(t *testing.T) {
		t.Parallel()
		w := newBusyNode(newSQLiteSite(t)).newSweep("busy")
		w.crawl()
		// No link leads to the pages that ask first.
		questions := map[string]string{
			"/parked":                           "Clear all",
			"/jobs?status=pending":              "Cancel all",
			"/":                                 "Discard: shop.dated, 2024-02-01 to 2024-02-03",
			"/tasks/shop.dated?date=2999-01-01": "Start the run",
		}
		for path, button := range questions {
			w.visit(path)
			w.press(button)
			w.see("?")
			w.inspect()
		}
		// Nor does one lead to a search's results, or to the jobs of a notification that told of only one.
		for _, path := range []string{
			"/search?q=" + url.QueryEscape(markup("id")),
			"/search?q=" + strings.Repeat("unbroken", 15),
			"/search?q=order",
			"/search?q=1",
			"/search?q=nowhere",
			"/jobs?type=erp.order.send_to_the_warehouse_and_the_accountant&digest=1",
		} {
			w.visit(path)
			w.inspect()
		}
		id := markup("id")
		failure := markup("error")
		output := markup("output")
		w.saw(map[string][]string{
			"/":                         {"shop.paused passed over 1 day"},
			"/tasks/shop.images/forget": {"stopped.yaml"},
			"/jobs":                     {"Jobs of a notification"},
			"/search":                   {"Attempts at item " + id, failure, "1 parked item", "1 job type", "Nothing was found"},
		})
		w.saw(map[string][]string{
			"/":              {failure},
			"/tasks/:id":     {failure},
			"/runs":          {failure},
			"/runs/:id":      {id, failure, output, markup("param")},
			"/parked":        {id, failure},
			"/parked/:id":    {id, failure},
			"/parked/clear":  {"Clear 4 items?"},
			"/jobs":          {failure},
			"/jobs/:id":      {failure, output, markup("payload")},
			"/jobs/cancel":   {"Cancel 5 jobs?"},
			"/notifications": {failure},
			"/audit":         {"1001"},
			"/users":         {"admin"},
			"/account":       {"admin"},
			"/nodes":         {"Nodes"},
		})
	})
}

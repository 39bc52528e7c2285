package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"testing"
)

// The first attempt times out, and its handler writes only after the second one's has.
func TestTheManualsFenceRefusesAStaleHandler(t *testing.T) {
	page, err := os.ReadFile("../docs/actions.md")
	check(t, err)
	update := regexp.MustCompile(`UPDATE stock .*`).FindString(string(page))
	eachEngine(t, func(t *testing.T, s *site) {
		shop := s.newShop(
			"CREATE TABLE stock (sku VARCHAR(9), quantity INT, fence BIGINT NOT NULL DEFAULT 0)",
			"INSERT INTO stock (sku) VALUES ('bell')")
		overtaken := make(chan struct{})
		app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var call struct{ Attempt, Fence int64 }
			header := r.Header.Get("Belfry-Fence")
			if err := json.NewDecoder(r.Body).Decode(&call); err != nil || header != strconv.FormatInt(call.Fence, 10) {
				t.Errorf("the body has %+v and the header %q; %v", call, header, err)
			}
			if call.Attempt == 1 {
				select {
				case <-overtaken:
				case <-t.Context().Done():
				}
			}
			if _, err := shop.pool.Exec(update, call.Attempt, call.Fence, "bell", call.Fence); err != nil {
				t.Error(err)
			}
		}))
		s.configure(`jobs: {stock: {http: {url: "` + app.URL + `"}, timeout: 2s, backoff: 10ms}}`)

		last := s.serve().awaitJobEnd(s.enqueue("stock"))
		close(overtaken)
		app.Close() // waits for the stale handler

		if got := shop.column("SELECT quantity FROM stock")[0]; got == "1" || last.Status != "completed" {
			t.Errorf("attempt %s wrote last, and the job is %s", got, last.Status)
		}
	})
}

func TestCommandsItemsWorkersAndSQLGetTheFence(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		shop := s.newShop("CREATE TABLE seen (fence BIGINT)")
		s.write("worker.sh", `echo '{"ready":1}'
while read -r call; do echo "$call" >>calls; echo "$call" | sed 's/^{"call"\(:"[^"]*"\).*/{"answer"\1}/'; done`)
		s.configure(`
sources: {shop: "${SHOP}"}
pools: {app: {command: sh worker.sh}}
tasks:
  items:
    lock: stock
    source: shop
    items: {select: "SELECT 7 AS id UNION SELECT 8 ORDER BY id LIMIT :limit"}
    command: echo "$BELFRY_FENCE" >>fences
  sql: {lock: stock, source: shop, sql: "INSERT INTO seen VALUES (:belfry_fence)"}
  pool: {lock: stock, pool: app}
`)
		for _, name := range []string{"items", "sql", "pool"} {
			s.belfry("run", name).want(t, 0)
		}

		wantSet(t, "the items' fences", s.lines("fences"), "1", "1")
		wantSet(t, "the SQL's fence", shop.column("SELECT fence FROM seen"), "2")
		wantText(t, "the call", s.lines("calls")[0], `"fence":3,`)
	})
}

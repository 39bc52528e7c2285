package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

func TestAnyBytesOnStderrAreRecordedAndShown(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.write("long", "first words "+strings.Repeat("ž", 35_000)+" last words")
		s.write("binary", "a\xff\x00🔔")
		s.configure(`
tasks:
  long: {command: cat long >&2; exit 1}
  binary: {command: cat binary >&2; exit 1}
`)
		n := s.serve()
		b := n.signIn()

		for task, want := range map[string]struct{ start, end string }{
			"long":   {"first words žž", "žž last words"},
			"binary": {"a\uFFFD", "🔔"},
		} {
			id := n.trigger(task).want(t, 500, "error exit_1").RunID.String()

			r := get[run](n, "/runs/"+id)
			if r.outcome() != "error exit_1" || !strings.HasPrefix(r.Message, want.start) || len([]rune(r.Message)) > 500 {
				t.Errorf("%s is recorded as %s with the message %q", task, r.outcome(), r.Message)
			}
			wantText(t, "the output of "+task, r.Output, want.start, want.end)
			b.visit("/runs/" + id)
			b.see(want.start, want.end)
			b.visit("/tasks/" + task)
			b.see(want.start)
		}
	})
}

var oddIDs = []string{
	"1; rm x", "$(rm x)", "`rm x`", "../x", "..", "a/b?c=d#e%20", "=1+1",
	"<script>throw 1</script>", `"><img src=x>`, "' OR '1'='1", ":limit", "{date}",
}

func TestOddItemIDsStayText(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		shop := s.newShop("CREATE TABLE things (id VARCHAR(50))", "CREATE TABLE copies (id VARCHAR(50))")
		for _, id := range oddIDs {
			shop.exec("INSERT INTO things VALUES (?)", id)
		}

		var mu sync.Mutex
		var inURLs []string
		routes := http.NewServeMux()
		routes.HandleFunc("POST /things/{id}/touch", func(w http.ResponseWriter, r *http.Request) {
			var body struct {
				ItemID string `json:"item_id"`
			}
			if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body.ItemID != r.PathValue("id") {
				t.Errorf("%s came with the item %q (%v)", r.URL, body.ItemID, err)
			}
			mu.Lock()
			defer mu.Unlock()
			inURLs = append(inURLs, r.PathValue("id"))
		})
		application := httptest.NewServer(routes)
		defer application.Close()

		s.write("x", "still here\n")
		s.configure(fmt.Sprintf(`
sources: {shop: "${SHOP}"}
tasks:
  in.shell:
    source: shop
    items: {%[1]s}
    command: printf '%%s\n' "$BELFRY_ITEM_ID" | tee -a seen >&2; exit 1
  in.sql:
    source: shop
    items: {%[1]s}
    sql: INSERT INTO copies VALUES (:item_id)
  in.url:
    source: shop
    items: {%[1]s}
    http: {url: "%[2]s/things/{item_id}/touch"}
`, `batch: 50, select: "SELECT id FROM things LIMIT :limit"`, application.URL))
		n := s.serve()

		shellRun := n.trigger("in.shell").want(t, 200, "ok").RunID.String()
		wantSet(t, "ids in the shell", s.lines("seen"), oddIDs...)
		wantSet(t, "the file x", s.lines("x"), "still here")

		n.trigger("in.sql").want(t, 200, "ok")
		wantSet(t, "ids in SQL", shop.column("SELECT id FROM copies"), oddIDs...)

		n.trigger("in.url").want(t, 200, "ok")
		application.Close()
		wantSet(t, "ids in URLs", inURLs, oddIDs...)

		b := n.signIn()
		for _, path := range []string{"/parked", "/runs/" + shellRun} {
			b.visit(path)
			b.see(oddIDs...)
		}
		for id, item := range n.parked() {
			if strings.Contains(id, "<") {
				b.visit("/parked/" + item.ID.String())
				b.see(id)
			}
		}
	})
}

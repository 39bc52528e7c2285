package web

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/failure"
)

func TestTheAPIListsTheAttemptsOfTasksAndOfOwnLoops(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		api := s.withToken(apiSecret)
		for _, results := range []string{`{"later":[{"item_id":1,"reason":"unpaid"}]}`, `{"succeeded":[1,11]}`} {
			s.advance(time.Second)
			api.do(http.MethodPost, "/api/v1/queues/own/results", results).want(200)
		}
		api.do(http.MethodPost, "/api/v1/queues/own/results", `{"succeeded":[1,1]}`).want(400)
		type page struct {
			Items []failure.Attempt
			Next  string
		}
		list := func(query, want string) (next string) {
			t.Helper()
			found := decode[page](api.get("/api/v1/attempts?" + query).want(200))
			var got []string
			for _, a := range found.Items {
				got = append(got, a.Queue+" "+string(a.Status))
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%.80s lists %q, want %s", query, got, want)
			}
			return found.Next
		}

		next := list("item_id=1&limit=2", "own ok, own later")
		list("item_id=1&after="+next, "expire error")
		list("item_id=1&queue=OWN&status=later", "own later")
		secondAgo := s.node.DB.Now().Add(-time.Second).UTC().Format(time.RFC3339)
		list("item_id=1&since="+secondAgo, "own ok, own later")
		list("item_id=1&until="+secondAgo, "expire error")
		list("item_id=+%2311", "")
		list("item_id=+%2311&loose=1", "own ok")
		list("item_id=%FF%00&loose=1", "")
		list("item_id="+strings.Repeat("1", 5000), "")
		api.get("/api/v1/attempts?item=1").want(400, "item_id is missing")
		api.get("/api/v1/attempts?item_id=1&status=failed").want(400, "status must be one of")
		api.get("/api/v1/attempts?item_id=1&after=17").want(400, "after must be")
	})
}

package web

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
)

type dueItem struct {
	failure.Item
	Due bool `json:"due"`
}

func TestAnApplicationKeepsItsOwnLoop(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		api := s.withToken(apiSecret)
		send := func(body string) reply { return api.do(http.MethodPost, "/api/v1/queues/Shop.Invoices/results", body) }
		wantParked := func(want map[string]string) {
			t.Helper()
			got := map[string]string{}
			for _, item := range walk[dueItem](api, "/api/v1/queues/shop.invoices/parked?") {
				got[item.ItemID] = string(item.State) + strings.Repeat("!", item.Attempts)
				if item.Due {
					got[item.ItemID] += " due"
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("parked (-want +got):\n%s", diff)
			}
		}

		send(`{"succeeded": [1], "skipped": [{"item_id": "later"}], "backoff": ["10m"], "failed": [
			{"item_id": 9007199254740993, "error": "down"},
			{"item_id": "é 1", "error": "busy", "retry_after": "1h"},
			{"item_id": 7, "error": "down"}]}`).want(200, `"processed":1,"failed":3,"skipped":1,"parked":4`)
		wantParked(map[string]string{"later": "waiting", "9007199254740993": "waiting!", "é 1": "waiting!", "7": "waiting!"})
		api.get("/api/v1/queues/other/parked").want(200, `"items":[]`)
		api.get("/api/v1/notifications").want(200, `"items":[]`)
		s.advance(11 * time.Minute)
		wantParked(map[string]string{
			"later":            "waiting due",
			"9007199254740993": "waiting! due",
			"é 1":              "waiting!",
			"7":                "waiting! due",
		})

		for range 2 {
			send(`{"succeeded": ["later"], "exhausted_after": 2, "failed": [{"item_id": "7", "error": "down"},
				{"item_id": 9007199254740993, "error": "down"},
			{"item_id": "é 1", "error": "gone", "permanent": true}]}`).want(200, `"parked":3`)
		}
		wantParked(map[string]string{"9007199254740993": "exhausted!!!", "é 1": "permanent!!!", "7": "exhausted!!!"})
		rung := walk[bell.Notification](api, "/api/v1/notifications?")
		if len(rung) != 2 || rung[0].Kind != bell.ItemRejected || !strings.HasPrefix(rung[1].Text, "2 items of shop.invoices") {
			t.Fatalf("notifications: %+v", rung)
		}

		api.post("/api/v1"+rung[0].URL+"/retry").want(200, `"status":"ok"`)
		wantParked(map[string]string{"9007199254740993": "exhausted!!!", "é 1": "waiting!!! due", "7": "exhausted!!!"})
	})
}

func TestABadBatchRecordsNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		api := s.withToken(apiSecret)
		const good = `{"failed": [{"item_id": 1, "error": "down"}`
		for rest, text := range map[string]string{
			`, {"error": "down"}]}`:    "failed[1]: an item id",
			`, {"item_id": 2}]}`:       "failed[1]: error is missing",
			`], "succeeded": ["1"]}`:   "two results",
			`], "succeeded": [1.5]}`:   "not 1.5",
			`], "succeeded": [null]}`:  "not null",
			`], "backoff": [60]}`:      "not a delay",
			`], "exhausted_after": 0}`: "exhausted_after",
			`], "done": []}`:           "done",
			`], "skipped": [{"item_id": "` + strings.Repeat("x", 192) + `"}]}`: "191 bytes",
		} {
			api.do(http.MethodPost, "/api/v1/queues/own/results", good+rest).want(400, text)
		}
		api.do(http.MethodPost, "/api/v1/queues/own/results", good+`], "succeeded": [`+strings.Repeat("2,", 1000)+`2]}`).
			want(413, "1000")
		api.do(http.MethodPost, "/api/v1/queues/a%20b/results", good+`]}`).want(400, "no queue name")
		api.get("/api/v1/parked").want(200, `"items":[]`)

		parkOrders(s)
		api.do(http.MethodPost, "/api/v1/queues/expire/results", good+`]}`).want(400, "another name")
	})
}

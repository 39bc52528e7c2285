package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
)

func TestAnApplicationsOwnLoopPutsItemsOff(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		api := s.withToken(apiSecret)
		const body = `{"later": [{"item_id": 7, "reason": "no invoice yet", "retry_in": "10m"}], "give_up_after": "15m"}`
		api.do(http.MethodPost, "/api/v1/queues/invoices/results", body).want(200, `"later":1,"parked":1`)
		s.advance(9 * time.Minute)
		api.get("/api/v1/queues/invoices/parked").want(200, `"attempts":0`, "put off: no invoice yet", `"due":false`)
		viewer := s.signedIn(auth.Viewer)
		viewer.get("/").want(200).without("no invoice yet")

		s.advance(7 * time.Minute)
		api.do(http.MethodPost, "/api/v1/queues/invoices/results", body).want(200)
		api.get("/api/v1/queues/invoices/parked").want(200, `"attempts":1`, `"code":"gave_up"`)
		viewer.get("/").want(200, "no invoice yet")
	})
}

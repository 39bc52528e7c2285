package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner"
)

func TestATestAlertReachesTheWebhook(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		var received syncBuffer
		chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(&received, r.Body)
		}))
		defer chat.Close()
		s := newAlertingSite(t, address, tokens, runner.Alerts{Webhook: chat.URL + "/secret-hook"})
		ops := s.signedIn(auth.Operator)

		ops.post("/notifications/test").
			says("Alerts go out by webhook", "on its way by webhook", "/jobs/1").without("secret-hook")
		s.wantAudit("operator", "alert.test", "webhook")
		s.withToken(cronSecret).get(tickPath).want(200)

		ops.get("/jobs/1").want(200, "Completed").without("secret-hook")
		if !strings.Contains(received.String(), "operator") {
			t.Errorf("the webhook got %q, which does not say who asked", received.String())
		}
	})
}

func TestManyChannelsAreCounted(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		var alerts runner.Alerts
		for _, shop := range []string{"a", "b", "c", "d"} {
			alerts.Routes = append(alerts.Routes, runner.AlertRoute{Match: []string{shop + ".*"}, Webhook: "https://chat.invalid/" + shop})
		}
		ops := newAlertingSite(t, address, tokens, alerts).signedIn(auth.Operator)
		ops.get("/notifications").want(200, "Alerts go out by webhook.a, webhook.b and 2 more channels")
	})
}

func TestATestAlertWithNoChannelSaysWhatToSet(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.signedIn(auth.Operator).post("/notifications/test").says("Nothing was sent", "No alerts are sent", "alerts:")
		s.wantAudit("operator", "user.sign_in")
	})
}

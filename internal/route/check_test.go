package route_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/token"
)

func TestACallerNeedsBothTheCredentialAndThePermission(t *testing.T) {
	checker := route.Checker{
		CronToken:   "cron",
		APIToken:    "api",
		TokenHolder: func(context.Context, string) (auth.Principal, error) { return auth.Principal{}, token.ErrNotFound },
		Origins:     http.NewCrossOriginProtection(),
		SessionUser: func(echo.Context) (auth.User, error) { return auth.User{ID: 1, Name: "vera", Role: auth.Viewer}, nil },
	}
	for name, tc := range map[string]struct {
		access   route.Access
		token    string
		admitted string // the caller's name, or "" if they are refused
	}{
		"a viewer reads":                     {route.Session.With(auth.Read), "", "vera"},
		"a viewer sees no data":              {route.Session.With(auth.ReadData), "", ""},
		"a token adds nothing to a session":  {route.Session.With(auth.Operate), "api", ""},
		"the API token operates":             {route.APIToken.With(auth.Operate), "api", "api"},
		"the API token manages no users":     {route.APIToken.With(auth.ManageUsers), "api", ""},
		"the cron token goes by its address": {route.CronToken.With(auth.Run), "cron", "192.0.2.1"},
		"the cron token only runs":           {route.CronToken.With(auth.Read), "cron", ""},
		"a row without access":               {route.Access{}, "api", ""},
		"a row without a permission":         {route.Access{Credential: route.APIToken}, "api", ""},
		"a permission without a credential":  {route.None.With(auth.Read), "api", ""},
	} {
		t.Run(name, func(t *testing.T) {
			request := httptest.NewRequest(http.MethodGet, "/", nil)
			request.Header.Set("Authorization", "Bearer "+tc.token)
			c := echo.New().NewContext(request, httptest.NewRecorder())

			err := checker.Admit(c, tc.access)

			if (err == nil) != (tc.admitted != "") {
				t.Fatalf("Admit = %v, want to admit %q", err, tc.admitted)
			}
			if got := route.Caller(c).Name; err == nil && got != tc.admitted {
				t.Errorf("the caller is %q, want %q", got, tc.admitted)
			}
		})
	}
}

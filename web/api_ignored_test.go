package web

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestEveryListNamesTheFieldsThatItIgnores(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	api := s.withToken(apiSecret)
	type page struct{ Ignored []string }
	lists := 0
	for _, row := range s.api.Routes() {
		if row.Method != http.MethodGet || row.OpenAPI.Answer == nil {
			continue
		}
		if _, isList := row.OpenAPI.Answer.Properties["items"]; !isList {
			continue
		}
		lists++
		query := url.Values{}
		for _, parameter := range row.OpenAPI.Query {
			query.Set(parameter.Name, "")
			if parameter.Required {
				query.Set(parameter.Name, "1")
			}
		}
		address := placeholder.ReplaceAllString(row.Path, "shop") + "?" + query.Encode()

		api.get(address).want(200).without("ignored")
		got := decode[page](api.get(address + "&stauts=ok&Limit=1&stauts=error&ids%5B%5D=1&%22%FF&flag").want(200)).Ignored

		if want := []string{"\"\ufffd", "Limit", "flag", "ids[]", "stauts"}; !slices.Equal(got, want) {
			t.Errorf("%s ignores %q, want %q", row.Path, got, want)
		}
	}
	if lists < 12 {
		t.Errorf("only %d lists were found", lists)
	}
}

func TestAnIgnoredFieldHasNoEffect(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	api := s.withToken(apiSecret)
	api.do(http.MethodPost, "/api/v1/queues/own/results", `{"failed":[{"item_id":7,"error":"down"}]}`).want(200)

	api.get("/api/v1/queues/own/parked?queue=other").want(200, `"item_id":"7"`, `"ignored":["queue"]`)
	api.get("/api/v1/parked?queue=other").want(200, `"items":[]`).without("ignored")
}

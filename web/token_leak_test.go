package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/cause"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/token"
)

// probe is one request to a route.
type probe struct{ route, method, path, body string }

// mostRecords is more ids than two shops take in any table.
const mostRecords = 12

func idsFrom(first int64) (ids []string) {
	for id := first; id <= mostRecords; id++ {
		ids = append(ids, fmt.Sprint(id))
	}
	return ids
}

// queryValues has what to try for each field of a query. A field that is new fails the test until it is here.
func queryValues() map[string][]string {
	names := slices.Concat(shopNames("shop_a"), shopNames("shop_b"))
	return map[string][]string{
		"task": names, "type": names, "queue": names,
		"q": {"1042", "declined", "shop_b", "7"}, "unique_key": {"1042"}, "item_id": {"1042"}, "loose": {"1"},
		"cause": {cause.Of("error", "card declined", "")}, "limit": {"1", "2"}, "after": append(idsFrom(1), "shop_a.x"),
		"order_key": {"1042", "7"}, "date": {"2026-03-02"}, "since": {"1h"}, "until": {"2026-03-02"},
	}
}

// readProbes asks a route about both shops, with each field of its query alone and with each cursor.
func readProbes(t *testing.T, row route.Route) (probes []probe) {
	t.Helper()
	var paths []string
	for _, name := range slices.Concat(shopNames("shop_a"), shopNames("shop_b")) {
		for _, id := range idsFrom(1) {
			paths = append(paths, fillPath(row.Path, name, id))
		}
	}
	slices.Sort(paths)
	queries := []string{""}
	var required strings.Builder
	for _, field := range row.OpenAPI.Query {
		values := slices.Concat(queryValues()[field.Name], field.Schema.Enum)
		if len(values) == 0 {
			t.Fatalf("%s: give queryValues some for %s", row.Path, field.Name)
		}
		if field.Required {
			fmt.Fprintf(&required, "&%s=%s", field.Name, values[0])
		}
		for _, value := range values {
			queries = append(queries, field.Name+"="+url.QueryEscape(value))
		}
	}
	if row.OpenAPI.ID == "listJobs" {
		for _, id := range idsFrom(1) {
			queries = append(queries, "status=pending&after="+id)
		}
	}
	for _, path := range slices.Compact(paths) {
		if path != row.Path && row.OpenAPI.IsList && !strings.Contains(path, ".orders") {
			continue
		}
		for _, query := range queries {
			probes = append(probes, probe{route: row.OpenAPI.ID, method: row.Method, path: path + "?" + query + required.String()})
		}
	}
	return probes
}

// changeProbes aims a route at what shop_b is going to have. Only shop_a exists yet.
func changeProbes(api *client, row route.Route) (probes []probe) {
	list, _, hasID := strings.Cut(row.Path, "/:id")
	if hasID {
		newest := decode[struct{ Items []struct{ ID int64 } }](api.get(list).want(200)).Items[0].ID
		for _, id := range idsFrom(newest + 1) {
			probes = append(probes, probe{route: row.OpenAPI.ID, method: row.Method, path: fillPath(row.Path, "", id)})
		}
		return probes
	}
	for _, name := range shopNames("shop_b") {
		p := probe{route: row.OpenAPI.ID, method: row.Method, path: fillPath(row.Path, name, "") + "?wait=0"}
		if row.OpenAPI.ID == "enqueue" {
			p.body = fmt.Sprintf(`{"type":%q}`, name)
		}
		probes = append(probes, p)
	}
	return probes
}

func answersTo(c *client, probes []probe) map[probe]string {
	answers := map[probe]string{}
	for _, p := range probes {
		r := c.do(p.method, p.path, p.body)
		answers[p] = fmt.Sprint(r.status, " ", r.body)
	}
	return answers
}

func wantSameAnswers(t *testing.T, what string, before, after map[probe]string) {
	t.Helper()
	for p, answer := range before {
		if after[p] != answer {
			t.Errorf("%s: %s %s %s was\n%.1500s\nand is\n%.1500s", what, p.method, p.path, p.body, answer, after[p])
		}
	}
}

func TestALimitedTokenCannotTellWhetherAnotherShopExists(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.fillShop("shop_a")
		shopA := s.withNamedToken(shopAToken)
		unlimited := s.withNamedToken(token.Request{Name: "all", Can: canAll})
		var reads, changes []probe
		for _, row := range s.api.Routes() {
			switch {
			case concernsAll(row), row.Access == route.Anyone, row.OpenAPI.ID == "getOpenAPI":
			case row.Method == http.MethodGet && root(row.Path) != "cron":
				reads = append(reads, readProbes(t, row)...)
			default:
				changes = append(changes, changeProbes(unlimited, row)...)
			}
		}
		all := slices.Concat(reads, changes)
		alone := answersTo(shopA, all)

		s.fillShop("shop_b")

		shopB := answersTo(unlimited, reads)
		wantSameAnswers(t, "shop_b shows", alone, answersTo(shopA, all))
		wantSameAnswers(t, "shop_a's token has changed something", shopB, answersTo(unlimited, reads))

		// Each route must have had something of shop_b to give away, or the above would prove nothing about it.
		reachesB := map[string]bool{}
		for p, answer := range shopB {
			reachesB[p.route] = reachesB[p.route] || strings.HasPrefix(answer, "200") && strings.Contains(answer+p.path, "shop_b")
		}
		for p, answer := range answersTo(unlimited, changes) {
			reachesB[p.route] = reachesB[p.route] || answer[:3] != alone[p][:3]
		}
		for id, reaches := range reachesB {
			if !reaches {
				t.Errorf("%s has nothing of shop_b even for an unlimited token: add to fillShop", id)
			}
		}
	})
}

package web

import (
	"context"
	"errors"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// The texts that newMarkedSite puts wherever a viewer must not find them.
var (
	dataMarkers = []string{
		"xxparam", "xxdefault", "xxoutput", "xxresult", "xxpayload", "xxuniquekey", "xxorderkey", "xxjoboutput", "xxjobresult",
	}
	errorMarkers = []string{"yyrun", "yyitem", "yyjob", "yyretry", "yylater", "yyservice", "yypool", "yybackfill", "yyqueue", "yystep"}
)

// script splits each marker with empty quotes, since a task's page shows its command.
func script(text string) action.Command {
	return action.Command{Script: strings.NewReplacer("xx", "x''x", "yy", "y''y").Replace(text)}
}

func failingWith(text string) action.Action {
	return action.Func(func(context.Context, action.Input) error { return errors.New(text) })
}

func newMarkedSite(t *testing.T, options Options) *site {
	s := newSite(t, dbtest.SQLite(t), options)
	api := s.withToken(apiSecret)
	params := map[string]task.Param{"email": {Default: "xxdefault"}}
	parks := parkOrders(s).runner.Tasks.All()[0]
	parks.Name = "parks"
	parks.Params = params
	parks.Action = failingWith("yyitem")
	broken, err := pool.New(pool.Options{Name: "app", Script: script("echo 'yypool' >&2; exit 1").Script})
	must(t, err)
	slow, open := gated()
	t.Cleanup(open)
	must(t, s.runner.Services.Define(t.Context(), service.Service{Name: "erp", BreakAfter: 1}))
	s.define(parks,
		task.Task{Name: "works", Params: params, Action: script(`echo 'xxoutput'; echo '{"total":"xxresult"}'`)},
		task.Task{Name: "fails", Params: params, Action: script(`echo '{"status":"error","code":"declined","message":"yyrun"}'`)},
		task.Task{Name: "waits", Action: script(`echo '{"status":"later","message":"yylater"}'`)},
		task.Task{Name: "slow", Params: params, Action: slow},
		task.Task{Name: "calls", Service: "erp", Action: script("echo 'yyservice' >&2; exit 69")},
		task.Task{Name: "pooled", Action: broken},
		task.Task{Name: "dated", Params: params, Action: failingWith("yybackfill"), Dates: task.Yesterday, OncePerDate: task.OnceSuccess},
		task.Task{Name: "first", Action: failingWith("yystep")},
		task.Task{Name: "second", Action: succeed, After: []string{"first"}})
	s.schedule(schedule.Task, "fails", "0 3 * * *")
	for _, run := range []string{
		"parks/run?email=xxparam", "works/run?email=xxparam", "fails/run?email=xxparam", "waits/run", "calls/run", "calls/run",
		"pooled/run", "first/run", "slow/run?email=xxparam&wait=0", "dated/run?email=xxparam&date=2026-02-01&through=2026-02-03",
	} {
		api.post("/api/v1/tasks/" + run)
	}
	const results = `{"failing_after":1,"failed":[{"item_id":1,"error":"yyqueue"}]}`
	api.do(http.MethodPost, "/api/v1/queues/outside/results", results).want(200)

	must(t, s.runner.Jobs.Define(t.Context(),
		job.Type{Name: "sends", Action: script(`echo 'xxjoboutput'; echo '{"id":"xxjobresult"}'`)},
		job.Type{Name: "breaks", Action: failingWith("yyjob"), MaxAttempts: 1, FailingAfter: 1},
		job.Type{Name: "retries", Action: failingWith("yyretry")}))
	payload := []byte(`{"to":"xxpayload"}`)
	s.work(
		job.Request{Type: "sends", Payload: payload},
		job.Request{Type: "breaks", Payload: payload, UniqueKey: "xxuniquekey"},
		job.Request{Type: "breaks", Payload: payload, OrderKey: "xxorderkey"},
		job.Request{Type: "sends", Payload: payload, OrderKey: "xxorderkey"},
		job.Request{Type: "retries", Payload: payload})
	must(t, s.node.Watch(t.Context()))
	_, err = s.runner.Hold.Begin(t.Context(), hold.Request{Who: "deploy"})
	must(t, err)
	api.post("/api/v1/tasks/works/run?email=xxparam")
	return s
}

// listPaths are the pages that a viewer may open and whose paths name nothing.
func (s *site) listPaths() (paths []string) {
	for _, row := range s.pageRoutes() {
		if row.Method == http.MethodGet && row.Access.Permission == auth.Read && !strings.Contains(row.Path, ":") {
			paths = append(paths, row.Path)
		}
	}
	return paths
}

var pageLink = regexp.MustCompile(`<a [^>]*?href="(/[^"#]*)`)

// crawl returns every page that links lead to, by its address. Of those that
// differ only in their query's values it takes a few, since a calendar has no end.
func (c *client) crawl() map[string]string {
	const mostOfAKind = 6
	pages := map[string]string{}
	kinds := map[string]int{}
	queue := c.site.listPaths()
	for _, path := range c.site.listPaths() {
		// There are a run, a job and items with this id.
		queue = append(queue, path+"?"+views.FieldSearch+"=2")
	}
	for ; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		must(c.site.t, err)
		kind := address.Path + "?" + strings.Join(slices.Sorted(maps.Keys(address.Query())), "&")
		if _, seen := pages[queue[0]]; seen || kinds[kind] == mostOfAKind {
			continue
		}
		kinds[kind]++
		page := c.get(queue[0])
		if page.status >= http.StatusInternalServerError {
			page.want(http.StatusOK)
		}
		pages[queue[0]] = page.body
		for _, link := range pageLink.FindAllStringSubmatch(page.body, -1) {
			queue = append(queue, html.UnescapeString(link[1]))
		}
	}
	return pages
}

// showing returns the addresses of the pages that hold text.
func showing(pages map[string]string, text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(pages)), func(address string) bool { return !strings.Contains(pages[address], text) })
}

// finding returns the pages on which a search for text gives another answer than one for nonsense.
func (c *client) finding(text string) (paths []string) {
	search := func(path, text string) string {
		return strings.ReplaceAll(c.get(path+"?"+views.FieldSearch+"="+text).body, text, "")
	}
	for _, path := range c.site.listPaths() {
		if strings.Contains(c.get(path).body, `type="search"`) && search(path, text) != search(path, "zznonsense") {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestAViewerFindsNothingThatIsForOperators(t *testing.T) {
	options := tokens
	options.HideErrorsFromViewers = true
	s := newMarkedSite(t, options)
	operator := s.signedIn(auth.Operator)
	viewer := s.signedIn(auth.Viewer)
	all := operator.crawl()
	shown := viewer.crawl()

	for _, marker := range slices.Concat(dataMarkers, errorMarkers) {
		if len(showing(all, marker)) == 0 {
			t.Errorf("not even an operator sees %s", marker)
		}
		if pages := showing(shown, marker); len(pages) > 0 {
			t.Errorf("a viewer sees %s on %v", marker, pages)
		}
	}
	for _, marker := range []string{"xxpayload", "xxuniquekey", "xxorderkey", "yyitem", "yyjob", "yyqueue"} {
		if len(operator.finding(marker)) == 0 {
			t.Errorf("not even an operator finds %s", marker)
		}
		if pages := viewer.finding(marker); len(pages) > 0 {
			t.Errorf("a viewer finds %s on %v", marker, pages)
		}
	}
	for _, row := range s.pageRoutes() {
		isOfRow := regexp.MustCompile("^" + regexp.MustCompile(`:\w+`).ReplaceAllString(row.Path, "[^/]+") + `($|\?)`).MatchString
		forViewers := row.Method == http.MethodGet && row.Access.Permission == auth.Read
		if forViewers && !slices.ContainsFunc(slices.Collect(maps.Keys(shown)), isOfRow) {
			t.Errorf("no link led to %s; give newMarkedSite something to show there", row.Path)
		}
	}
	viewer.get("/").want(200, "fails failed", "error code declined")

	s.checker.HideErrorsFromViewers = false
	shown = viewer.crawl()
	for _, marker := range slices.Concat(dataMarkers, errorMarkers) {
		if pages := showing(shown, marker); (len(pages) > 0) != slices.Contains(errorMarkers, marker) {
			t.Errorf("by default a viewer sees %s on %v", marker, pages)
		}
	}
}

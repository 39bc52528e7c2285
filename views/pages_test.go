package views

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/task"
)

var (
	noon     = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	operator = Frame{Prefix: "/ops", URL: "/here", User: "admin", MayAct: true, Unread: 2, Now: noon}
)

// everyPage fills each page, with text in every place that shows users' text.
func everyPage(f Frame, text string) map[string]templ.Component {
	expire := task.Task{Name: "order.expire", Description: text, Lock: "orders", Params: map[string]task.Param{"days": {Default: text}}}
	run := task.Run{
		ID:      7,
		Task:    expire.Name,
		Who:     text,
		Status:  task.Failed,
		Message: text,
		Params:  map[string]string{"days": text},
		EndedAt: &noon,
	}
	state := task.State{Task: expire, Recent: []task.Run{run}, Failures: 1}
	item := failure.Item{
		ID:        3,
		Queue:     expire.Name,
		ItemID:    text,
		State:     failure.Waiting,
		LastError: text,
		Cause:     text,
		Origin:    failure.Origin{RunID: 7},
	}
	groups := []failure.Group{{Queue: expire.Name, State: failure.Waiting, Cause: text, Example: text, Count: 2}}
	failed := job.Job{
		ID:        5,
		Type:      text,
		Status:    job.Failed,
		Payload:   []byte(text),
		Result:    []byte(text),
		UniqueKey: text,
		LastError: text,
		EndedAt:   &noon,
	}
	types := []job.Stats{{Type: text, Failed: 1, Served: true}}
	month := &Calendar{
		Month: noon.AddDate(0, 0, -1),
		Today: "2026-03-02",
		Days:  map[string]task.Day{"2026-03-01": {Status: task.DayFailed, RunID: 7}},
	}
	backfills := []task.BackfillState{{ID: 1, Task: expire.Name, Total: 2, Left: []string{"2026-03-01"}, Who: text, Message: text}}
	return map[string]templ.Component{
		"jobs": Jobs(f, JobsPage{
			Types:  types,
			Causes: []job.Cause{{Type: text, Cause: text, Example: text}},
			Jobs:   []job.Job{failed},
			Next:   job.Position{ID: 5},
		}),
		"job":   Job(f, JobPage{Job: failed, Attempts: []job.Attempt{{Number: 1, Message: text, Output: text}}}),
		"login": Login(f, LoginPage{Username: text, Next: text, Error: text}),
		"tasks": Tasks(f, TasksPage{States: []task.State{state}, Parked: groups}),
		"task":  Task(f, TaskPage{State: state, Parked: groups, Guard: &task.Guard{}, Advice: []string{text}}),
		"dated": Task(f, TaskPage{State: state, Calendar: month, Form: RunForm{Pick: Pick{text, text}}, Backfills: backfills}),
		"home":  Home(f, HomePage{Backfills: backfills}),
		"runs":  Runs(f, RunsPage{Runs: state.Recent, Filter: task.Filter{Task: text, After: 9}, Next: 7}),
		"run": Run(f, RunPage{
			Run:     run,
			Output:  text,
			Defined: true,
			Items:   []task.TriedItem{{ItemID: text, Status: action.Failed, ParkedID: 3}},
		}),
		"locks": Locks(f, LocksPage{
			Locks:    []lock.Row{{Name: text, Holder: text}},
			Guards:   []task.Guard{{Task: expire.Name, RunID: 7}},
			Tasks:    []task.Task{expire, expire},
			AppLocks: []task.AppLockState{{Source: text, Name: text, Error: text}},
		}),
		"parked": Parked(f, ParkedPage{Groups: groups, Items: []failure.Item{item}, Total: 2, Next: 3}),
		"item":   ParkedItem(f, ParkedItemPage{Item: item, Defined: true}),
		"bell": Notifications(f, NotificationsPage{
			Notifications: []bell.Notification{{ID: 1, Text: text, URL: "/parked/3", Read: true}},
		}),
		"error": Error(f, ErrorPage{Status: http.StatusBadRequest, Message: text}),
	}
}

func parse(t *testing.T, page templ.Component) *html.Node {
	t.Helper()
	var out bytes.Buffer
	if err := page.Render(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&out)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func attribute(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}

func TestMarkupShowsAsText(t *testing.T) {
	const markup = `"></pre><marquee>'&amp;`
	for name, page := range everyPage(operator, markup) {
		shown := false
		for n := range parse(t, page).Descendants() {
			shown = shown || n.Type == html.TextNode && strings.Contains(n.Data, markup)
			if n.Type == html.ElementNode && n.Data == "marquee" {
				t.Errorf("%s: the text became an element", name)
			}
		}
		if !shown {
			t.Errorf("%s does not show the text", name)
		}
	}
}

func TestLinksHaveThePrefixAndNothingIsInline(t *testing.T) {
	for name, page := range everyPage(operator, "text") {
		for n := range parse(t, page).Descendants() {
			if n.Data == "style" || n.Data == "script" && n.FirstChild != nil {
				t.Errorf("%s has an inline %s", name, n.Data)
			}
			for _, a := range n.Attr {
				isLink := slices.Contains([]string{"href", "src", "action", "formaction"}, a.Key)
				if isLink && a.Val != "#main" && !strings.HasPrefix(a.Val, "/ops/") || a.Key == "style" || strings.HasPrefix(a.Key, "on") {
					t.Errorf("%s has <%s %s=%q>", name, n.Data, a.Key, a.Val)
				}
			}
		}
	}
}

func TestAViewerIsOfferedNoChange(t *testing.T) {
	viewer := operator
	viewer.MayAct = false
	for name, page := range everyPage(viewer, "text") {
		for n := range parse(t, page).Descendants() {
			to := attribute(n, "action")
			if attribute(n, "method") == "post" && !slices.Contains([]string{"/ops/login", "/ops/logout", "/ops/notifications/read"}, to) {
				t.Errorf("%s has a form that posts to %s", name, to)
			}
		}
	}
}

func TestBulkFormsNameExactlyTheirItems(t *testing.T) {
	filter := failure.Filter{Queue: "order.expire"}
	groups := []failure.Group{
		{Queue: "order.expire", State: failure.Exhausted, Cause: "a & b", Count: 2},
		{Queue: "order.expire", State: failure.Waiting, Count: 1},
		{Queue: "mail.send", State: failure.Waiting, Cause: "other", Count: 1},
	}
	for _, c := range []struct {
		page templ.Component
		want []string
	}{
		{Parked(operator, ParkedPage{Groups: groups, Filter: filter, Items: []failure.Item{{ID: 3}}}), []string{
			"all=1&cause=a+%26+b&queue=order.expire&state=exhausted", "all=1&queue=order.expire", "",
		}},
		{
			BulkQuestion(operator, BulkPage{Action: bulk.Action{ID: 7, Request: bulk.OnItems(bulk.ClearItems, filter)}}),
			[]string{"bulk=7"},
		},
	} {
		var got []string
		for form := range parse(t, c.page).Descendants() {
			if !strings.HasPrefix(attribute(form, "action"), "/ops/parked/") {
				continue
			}
			fields := url.Values{}
			for n := range form.Descendants() {
				if name := attribute(n, "name"); name != "" && name != FieldBack {
					fields.Add(name, attribute(n, "value"))
				}
			}
			got = append(got, fields.Encode())
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("forms (-want +got):\n%s", diff)
		}
	}
}

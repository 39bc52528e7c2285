package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// The types here are the JSON as users' scripts read it. They are not Belfry's
// own types, so that a renamed field fails a test.

type answer struct {
	HTTP int    `json:"-"`
	Body string `json:"-"`

	Status, Reason, Skipped, Code, Message string
	RunID                                  json.Number `json:"run_id"`
	Processed, Failed, Parked              int
}

type run struct {
	ID                                                   json.Number
	Task, Trigger, Status, Reason, Code, Message, Output string
	Count                                                int
}

type parkedItem struct {
	ID            json.Number
	ItemID        string `json:"item_id"`
	State         string
	Attempts      int
	NextAttemptAt time.Time `json:"next_attempt_at"`
}

func (p parkedItem) isDue() bool { return time.Now().After(p.NextAttemptAt) }

type lockRow struct {
	Name string
	Live bool
}

type notification struct{ Kind, Text, URL string }

// client's timeout covers a run that is held at a gate through several waits.
var client = &http.Client{Timeout: 3 * patience}

// request calls a route that answers JSON. Any goroutine may call it.
func (n *node) request(method, path, bearer string) answer {
	req, err := http.NewRequestWithContext(n.t.Context(), method, n.url+path, nil)
	if err != nil {
		return answer{Body: err.Error()}
	}
	if bearer != "" {
		req.Header.Set("Authorization", "Bearer "+bearer)
	}
	resp, err := client.Do(req)
	if err != nil {
		return answer{Body: err.Error()}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return answer{Body: err.Error()}
	}
	a := answer{HTTP: resp.StatusCode, Body: string(body)}
	if err := json.Unmarshal(body, &a); err != nil {
		return answer{Body: resp.Status + ", not JSON: " + a.Body}
	}
	return a
}

// trigger calls a task's trigger URL as cron does, and waits for the answer.
func (n *node) trigger(task string) answer {
	return n.request(http.MethodGet, "/cron/"+strings.ReplaceAll(task, ".", "/")+"?token="+n.cronToken, "")
}

// triggerAside is trigger for a run that will be held at a gate.
func (n *node) triggerAside(task string) <-chan answer {
	answered := make(chan answer, 1)
	go func() { answered <- n.trigger(task) }()
	return answered
}

// want checks the HTTP status and the outcome: the body's status, followed by
// its reason or code if it has one, as in "skipped already_running".
func (a answer) want(t *testing.T, status int, outcome string) answer {
	t.Helper()
	if a.HTTP != status || a.outcome() != outcome {
		t.Fatalf("got HTTP %d %.1000s\nwant HTTP %d, %s", a.HTTP, a.Body, status, outcome)
	}
	return a
}

func (a answer) outcome() string {
	return strings.TrimSpace(a.Status + " " + a.Reason + a.Skipped + a.Code)
}

func (r run) outcome() string { return strings.TrimSpace(r.Status + " " + r.Reason + r.Code) }

func get[T any](n *node, path string) T {
	n.t.Helper()
	a := n.request(http.MethodGet, "/api/v1"+path, n.apiToken)
	if a.HTTP != http.StatusOK {
		n.t.Fatalf("GET %s: HTTP %d %s", path, a.HTTP, a.Body)
	}
	var value T
	check(n.t, json.Unmarshal([]byte(a.Body), &value))
	return value
}

func list[T any](n *node, path string) []T {
	n.t.Helper()
	return get[struct{ Items []T }](n, path).Items
}

// awaitEnd returns a run once it has ended and no lock is held.
func (n *node) awaitEnd(id string) run {
	n.t.Helper()
	var r run
	dbtest.Eventually(n.t, "the end of run "+id, func() bool {
		r = get[run](n, "/runs/"+id)
		return r.Status != "running" && len(list[lockRow](n, "/locks")) == 0
	})
	return r
}

// awaitHealth waits until the node can reach its database.
func (n *node) awaitHealth() {
	n.t.Helper()
	dbtest.Eventually(n.t, "/healthz to answer 200", func() bool {
		return n.request(http.MethodGet, "/healthz", "").HTTP == http.StatusOK
	})
}

// parked returns the parked items by item id.
func (n *node) parked() map[string]parkedItem {
	n.t.Helper()
	items := map[string]parkedItem{}
	for _, item := range list[parkedItem](n, "/parked?limit=1000") {
		items[item.ItemID] = item
	}
	return items
}

// wantParked checks all parked items, each given as its id and its state.
func (n *node) wantParked(want ...string) {
	n.t.Helper()
	var got []string
	for id, item := range n.parked() {
		got = append(got, id+" "+item.State)
	}
	wantSet(n.t, "parked items", got, want...)
}

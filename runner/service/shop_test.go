package service_test

import (
	"context"
	"encoding/json"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// call is a request that the ERP has had.
type call struct {
	Task    string `json:"task"`
	ItemID  string `json:"item_id"`
	JobID   int64  `json:"job_id"`
	Attempt int    `json:"attempt"`
	key     string
	at      time.Time
}

type answer func(http.ResponseWriter, *http.Request, call) (status int)

func always(status int) answer {
	return func(http.ResponseWriter, *http.Request, call) int { return status }
}

// shop is two nodes with one clock, and a real server that plays their ERP.
type shop struct {
	t     *testing.T
	nodes [2]*runner.Runner
	clock *dbtest.Clock
	erp   action.HTTP

	mu                     sync.Mutex
	answer                 answer
	calls                  []call
	inFlight, mostInFlight int
	// exported has the items that the ERP has taken.
	exported map[string]bool
}

const workers = 5

func eachShop(t *testing.T, erp service.Service, test func(*testing.T, *shop)) {
	t.Helper()
	dbtest.EachAddress(t, func(t *testing.T, address string) { test(t, openShop(t, address, erp, dbtest.NewClock())) })
}

// openShop uses real time if clock is nil.
func openShop(t *testing.T, address string, erp service.Service, clock *dbtest.Clock) *shop {
	s := &shop{t: t, clock: clock, answer: always(http.StatusOK), exported: map[string]bool{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.erp = action.HTTP{URL: server.URL}
	erp.Name = "erp"
	options := runner.Options{
		Database: address, Workers: workers, ShutdownTimeout: time.Millisecond, NodeTimeout: 1000 * time.Hour,
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	if clock != nil {
		options.Clock = clock.Now
	}
	for i := range s.nodes {
		r, err := runner.Open(t.Context(), options)
		s.must(err)
		t.Cleanup(func() { _ = r.Close() })
		s.must(r.Services.Define(t.Context(), erp))
		s.nodes[i] = r
	}
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := call{key: r.Header.Get("Idempotency-Key"), at: node.Of(s.nodes[0]).DB.Now()}
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		return
	}
	s.mu.Lock()
	s.calls = append(s.calls, c)
	s.inFlight++
	s.mostInFlight = max(s.mostInFlight, s.inFlight)
	answer := s.answer
	s.mu.Unlock()

	status := answer(w, r, c)

	s.mu.Lock()
	s.inFlight--
	if status == http.StatusOK {
		s.exported[c.ItemID] = true
	}
	s.mu.Unlock()
	if status != 0 {
		w.WriteHeader(status)
	}
}

func (s *shop) answers(a answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = a
}

func (s *shop) seen() []call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *shop) defineType(t job.Type) {
	t.Service = "erp"
	if t.Action == nil {
		t.Action = s.erp
	}
	for _, r := range s.nodes {
		s.must(r.Jobs.Define(s.t.Context(), t))
	}
}

func (s *shop) defineTask(t task.Task) {
	t.Service = "erp"
	t.Action = s.erp
	for _, r := range s.nodes {
		s.must(r.Tasks.Define(s.t.Context(), t))
	}
}

func (s *shop) everyHour(name string, retries ...time.Duration) {
	spec, err := schedule.Parse("every 1h")
	s.must(err)
	for _, r := range s.nodes {
		hourly := schedule.Schedule{Kind: schedule.Task, Name: name, Spec: spec, Retries: retries}
		s.must(r.Schedules.Define(s.t.Context(), hourly))
	}
}

// orders selects those of the items 1 to n that the ERP has not taken.
func (s *shop) orders(n int) task.Selector {
	return func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
		return func(yield func(task.Item, error) bool) {
			for i := range n {
				id := strconv.Itoa(i + 1)
				s.mu.Lock()
				done := s.exported[id]
				s.mu.Unlock()
				if !done && !yield(task.Item{ID: id}, nil) {
					return
				}
			}
		}
	}
}

func (s *shop) ordersLeft(n int) (left int) {
	for range s.orders(n)(s.t.Context(), task.Selection{}) {
		left++
	}
	return left
}

func (s *shop) enqueue(n int, request job.Request) {
	for batch := range slices.Chunk(slices.Repeat([]job.Request{request}, n), 1000) {
		_, err := s.nodes[0].Jobs.Enqueue(s.t.Context(), batch...)
		s.must(err)
	}
}

// serve starts both nodes.
func (s *shop) serve() {
	var serving sync.WaitGroup
	s.t.Cleanup(serving.Wait)
	for _, r := range s.nodes {
		serving.Go(func() { _ = r.Serve(s.t.Context()) })
	}
}

// tick does a round on one node, and returns the calls that it made.
func (s *shop) tick() []call {
	s.t.Helper()
	before := len(s.seen())
	_, err := s.nodes[1].Tick(s.t.Context(), 1000)
	s.must(err)
	return s.seen()[before:]
}

func (s *shop) tickAfter(d time.Duration) []call {
	s.t.Helper()
	s.clock.Advance(d)
	return s.tick()
}

func (s *shop) run(name string, trigger task.Trigger) task.Run {
	s.t.Helper()
	run, err := s.nodes[0].Tasks.Run(s.t.Context(), task.Request{Task: name, Trigger: trigger})
	s.must(err)
	return run
}

// knockDown marks a service with a BreakAfter of one as down, and leaves the ERP failing.
func (s *shop) knockDown() {
	s.t.Helper()
	s.answers(always(http.StatusServiceUnavailable))
	s.defineTask(task.Task{Name: "ping", AlertAfter: 1000})
	s.run("ping", task.Cron)
	equal(s.t, "state", service.Down, s.status().State)
}

func (s *shop) status() service.Status {
	status, err := s.nodes[1].Services.Status(s.t.Context(), "erp")
	s.must(err)
	return status
}

func (s *shop) job(id int64) job.Job {
	j, err := s.nodes[0].Jobs.Get(s.t.Context(), id)
	s.must(err)
	return j
}

func (s *shop) jobs(status job.Status) int {
	n, err := s.nodes[0].Jobs.Count(s.t.Context(), job.Filter{Status: status})
	s.must(err)
	return n
}

func (s *shop) parked() []failure.Item {
	items, err := s.nodes[0].Failures.List(s.t.Context(), failure.Filter{}, 0, 1000)
	s.must(err)
	return items
}

// rung returns the kinds of the notifications, oldest first.
func (s *shop) rung() (kinds []string) {
	rows, err := node.Of(s.nodes[0]).DB.QueryContext(s.t.Context(), "SELECT kind FROM belfry_notifications ORDER BY id")
	s.must(err)
	defer rows.Close()
	for rows.Next() {
		var kind string
		s.must(rows.Scan(&kind))
		kinds = append(kinds, kind)
	}
	s.must(rows.Err())
	return kinds
}

// eventually waits for as long as the ERP keeps getting calls, so that a slow machine fails no test.
func (s *shop) eventually(what string, happened func() bool) {
	s.t.Helper()
	for !happened() {
		before := len(s.seen())
		dbtest.Eventually(s.t, what, func() bool { return happened() || len(s.seen()) > before })
	}
}

// size is full under make test-full, and otherwise small.
func size(small, full int) int {
	if dbtest.Full() {
		return full
	}
	return small
}

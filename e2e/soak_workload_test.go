package e2e

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A workload is the crontabs and applications that use a cluster. They go
// on after a refusal, and note each acknowledgement.
type workload struct {
	*cluster
	open    context.Context
	close   context.CancelFunc
	callers sync.WaitGroup

	lastJob, lastItem, daysDone atomic.Int64

	mu   sync.Mutex
	acks acks
}

func (c *cluster) startWorkload(seed uint64) *workload {
	w := &workload{cluster: c, acks: acks{jobs: map[string]int64{}, outcomes: map[int64][]jobOutcome{}}}
	w.open, w.close = context.WithCancel(c.t.Context())
	c.t.Cleanup(w.close)

	var streams uint64
	every := func(pace time.Duration, call func(*rand.Rand)) {
		streams++
		random := rand.New(rand.NewPCG(seed, streams))
		w.callers.Go(func() {
			for w.open.Err() == nil {
				asked := time.Now()
				call(random)
				// Slow answers slow the caller down, or a busy machine would never catch up.
				select {
				case <-time.After(time.Duration(random.Int64N(int64(2*pace))) + min(time.Since(asked), time.Second)):
				case <-w.open.Done():
				}
			}
		})
	}
	// Each slot has callers of its own, so that a frozen node holds up no other's.
	for _, s := range c.slots {
		every(400*time.Millisecond, func(*rand.Rand) { w.call(w.open, s, "feed.build", "") })
		every(400*time.Millisecond, func(*rand.Rand) { w.call(w.open, s, "feed.publish", "") })
		every(500*time.Millisecond, func(*rand.Rand) { w.call(w.open, s, "orders", "") })
		every(250*time.Millisecond, func(random *rand.Rand) { w.callDaily(w.open, s, random.Int64N(2)*random.Int64N(10)) })
		every(300*time.Millisecond, func(*rand.Rand) { w.postJob(w.open, s) })
		every(2*time.Second, func(*rand.Rand) { w.watchJobs(s) })
	}
	every(250*time.Millisecond, func(*rand.Rand) { w.insertJob() })
	every(250*time.Millisecond, func(*rand.Rand) { w.insertItem() })
	return w
}

func (w *workload) stop() {
	w.close()
	w.callers.Wait()
}

func (w *workload) note(change func(*acks)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.acks)
}

// ask reports whether a node answered with success, and then has read the answer into into.
func ask[T any](ctx context.Context, s *slot, method, path, body string, into *T) bool {
	n := s.member.Load()
	req, err := http.NewRequestWithContext(ctx, method, n.url+path, strings.NewReader(body))
	if err != nil {
		n.t.Error(err)
		return false
	}
	req.Header.Set("Authorization", "Bearer "+n.apiToken)
	if strings.HasPrefix(path, "/cron/") {
		req.Header.Set("Authorization", "Bearer "+n.cronToken)
	}
	resp, err := client.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(into) == nil && resp.StatusCode < http.StatusMultipleChoices
}

// call triggers a task, for a date if one is given, and returns the outcome unless that is an error.
func (w *workload) call(ctx context.Context, s *slot, task, date string) string {
	var a answer
	if !ask(ctx, s, http.MethodGet, "/cron/"+strings.ReplaceAll(task, ".", "/")+only(date != "", "?date="+date), "", &a) {
		return ""
	}
	id, _ := a.RunID.Int64() // a skip that was not recorded has none
	w.note(func(all *acks) { all.triggers = append(all.triggers, answeredTrigger{task, date, a.outcome(), id}) })
	return a.outcome()
}

// callDaily asks for the first open date, which all nodes compete for, or for one that many days before it.
func (w *workload) callDaily(ctx context.Context, s *slot, before int64) {
	day := max(w.daysDone.Load()-before, 0)
	date := time.Date(1990, time.January, 1+int(day), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	if outcome := w.call(ctx, s, "daily", date); outcome == "ok" || outcome == "skipped already_ran" {
		w.daysDone.CompareAndSwap(day, day+1)
	}
}

func (w *workload) postJob(ctx context.Context, s *slot) {
	payload := strconv.FormatInt(w.lastJob.Add(1), 10)
	var added struct{ ID int64 }
	if ask(ctx, s, http.MethodPost, "/api/v1/jobs", `{"type": "mail", "payload": `+payload+`}`, &added) {
		w.note(func(all *acks) { all.jobs[payload] = added.ID })
	}
}

func (w *workload) insertJob() {
	payload := strconv.FormatInt(w.lastJob.Add(1), 10)
	if _, err := w.db.pool.Exec("INSERT INTO belfry_inbox (type, payload) VALUES ('mail', ?)", payload); err == nil {
		w.note(func(all *acks) { all.jobs[payload] = 0 })
	}
}

func (w *workload) insertItem() {
	id := w.lastItem.Add(1)
	if _, err := w.shop.pool.Exec("INSERT INTO orders (id) VALUES (?)", id); err == nil {
		w.note(func(all *acks) { all.items = append(all.items, strconv.FormatInt(id, 10)) })
	}
}

// watchJobs reads the latest outcomes, so that one which changes later is found out.
func (w *workload) watchJobs(s *slot) {
	var page jobPage
	if ask(w.open, s, http.MethodGet, "/api/v1/jobs?status=completed&limit=100", "", &page) {
		w.noteOutcomes(page)
	}
}

func (w *workload) noteOutcomes(page jobPage) {
	w.note(func(all *acks) {
		for _, j := range page.Items {
			if outcome := (jobOutcome{j.Status, j.Result.By}); !slices.Contains(all.outcomes[j.ID], outcome) {
				all.outcomes[j.ID] = append(all.outcomes[j.ID], outcome)
			}
		}
	})
}

// flood has many callers at once trigger the tasks of one lock on every node, and then hang up.
func (w *workload) flood(length time.Duration) {
	var callers sync.WaitGroup
	ctx, cancel := context.WithTimeout(w.open, length)
	defer cancel()
	for i := range 60 {
		callers.Go(func() {
			for ctx.Err() == nil {
				w.call(ctx, w.slots[i/2%len(w.slots)], soakWork[i%2], "")
			}
		})
	}
	callers.Wait()
}

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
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
	// seeds has a seed for each caller.
	seeds *rand.Rand

	lastJob, lastItem, daysDone, chainsDone atomic.Int64

	// starved belongs to watchMachine until the workload has stopped.
	starved []time.Time

	mu   sync.Mutex
	acks acks
}

// startWorkload begins the load that the first release knows.
func (c *cluster) startWorkload(seed uint64) *workload {
	w := &workload{cluster: c, seeds: rand.New(rand.NewPCG(seed, 1))}
	w.acks = acks{Jobs: map[string]int64{}, OrderKeys: map[string]string{}, Outcomes: map[int64][]jobOutcome{}}
	w.open, w.close = context.WithCancel(c.t.Context())
	c.t.Cleanup(w.stop)

	// Each slot has callers of its own, so that a frozen node holds up no other's.
	for _, s := range c.slots {
		w.every(800*time.Millisecond, func(*rand.Rand) { w.call(w.open, s, "feed.build", "") })
		w.every(800*time.Millisecond, func(*rand.Rand) { w.call(w.open, s, "feed.publish", "") })
		w.every(time.Second, func(*rand.Rand) { w.call(w.open, s, "orders", "") })
		w.every(600*time.Millisecond, func(random *rand.Rand) { w.callDaily(w.open, s, random.Int64N(2)*random.Int64N(10)) })
		w.every(time.Second, w.unlessBehind("mail", func(*rand.Rand) { w.postJob(w.open, s, "mail", "") }))
		w.every(6*time.Second, func(*rand.Rand) { w.watchJobs(s) })
	}
	w.every(600*time.Millisecond, w.unlessBehind("mail", func(*rand.Rand) { w.insertJob("mail", "") }))
	w.every(350*time.Millisecond, func(*rand.Rand) { w.insertItem() })
	w.every(300*time.Millisecond, func(*rand.Rand) { w.watchMachine() })
	return w
}

// watchMachine notes when a process that needs a millisecond takes a hundred times as long.
func (w *workload) watchMachine() {
	began := time.Now()
	if err := exec.Command("true").Run(); err != nil {
		w.t.Error(err)
	}
	if time.Since(began) > 100*time.Millisecond {
		w.starved = append(w.starved, began, time.Now())
	}
}

// addLaterWork adds the load on the pool, the service, order keys and the chain.
func (w *workload) addLaterWork() {
	for _, s := range w.slots {
		w.every(1500*time.Millisecond, func(*rand.Rand) { w.call(w.open, s, "feed.warm", "") })
		w.every(3*time.Second, func(*rand.Rand) { w.call(w.open, s, "export", "") })
		w.every(1200*time.Millisecond, w.unlessBehind("render", func(*rand.Rand) { w.postJob(w.open, s, "render", "") }))
	}
	w.every(4*time.Second, w.unlessBehind("sync", func(*rand.Rand) { w.insertSyncs(8) }))
	w.every(2*time.Second, w.unlessBehind("step.send", w.addOrderedJobs))
	w.every(600*time.Millisecond, func(random *rand.Rand) { w.callChain(w.open, w.anySlot(random), w.anySlot(random)) })
}

// every starts a caller that waits for a pace, on average, between its calls.
func (w *workload) every(pace time.Duration, call func(*rand.Rand)) {
	random := rand.New(rand.NewPCG(w.seeds.Uint64(), 0))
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

// unlessBehind adds no jobs to a type's backlog, which a busy machine would never work off.
func (w *workload) unlessBehind(kind string, add func(*rand.Rand)) func(*rand.Rand) {
	return func(random *rand.Rand) {
		var pending int
		err := w.db.pool.QueryRow("SELECT pending FROM belfry_job_types WHERE name = ?", kind).Scan(&pending)
		if err != nil || pending < 12 {
			add(random)
		}
	}
}

func (c *cluster) anySlot(random *rand.Rand) *slot { return c.slots[random.IntN(len(c.slots))] }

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
	asked := time.Now()
	if !ask(ctx, s, http.MethodGet, "/cron/"+strings.ReplaceAll(task, ".", "/")+only(date != "", "?date="+date), "", &a) {
		return ""
	}
	id, _ := a.RunID.Int64() // a skip that was not recorded has none
	w.note(func(all *acks) {
		all.Triggers = append(all.Triggers, answeredTrigger{task, date, a.outcome(), id, asked})
	})
	return a.outcome()
}

// callDaily asks for the first open date, which all nodes compete for, or for one that many days before it.
func (w *workload) callDaily(ctx context.Context, s *slot, before int64) {
	day := max(w.daysDone.Load()-before, 0)
	if isDone(w.call(ctx, s, "daily", soakDate(day))) {
		w.daysDone.CompareAndSwap(day, day+1)
	}
}

// callChain asks two nodes for the two first steps of the first date that lacks one.
func (w *workload) callChain(ctx context.Context, first, second *slot) {
	day := w.chainsDone.Load()
	stock := w.call(ctx, first, "chain.stock", soakDate(day))
	prices := w.call(ctx, second, "chain.prices", soakDate(day))
	if isDone(stock) && isDone(prices) {
		w.chainsDone.CompareAndSwap(day, day+1)
	}
}

func isDone(outcome string) bool { return outcome == "ok" || outcome == "skipped already_ran" }

func soakDate(day int64) string {
	return time.Date(1990, time.January, 1+int(day), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// newPayload returns a number that no job has had.
func (w *workload) newPayload(orderKey string) string {
	payload := strconv.FormatInt(w.lastJob.Add(1), 10)
	if orderKey != "" {
		w.note(func(all *acks) { all.OrderKeys[payload] = orderKey })
	}
	return payload
}

func (w *workload) postJob(ctx context.Context, s *slot, kind, orderKey string) (acknowledged bool) {
	payload := w.newPayload(orderKey)
	body := fmt.Sprintf(`{"type": %q, "payload": %s%s}`, kind, payload, only(orderKey != "", `, "order_key": "`+orderKey+`"`))
	var added struct{ ID int64 }
	if !ask(ctx, s, http.MethodPost, "/api/v1/jobs", body, &added) {
		return false
	}
	w.note(func(all *acks) { all.Jobs[payload] = added.ID })
	return true
}

func (w *workload) insertJob(kind, orderKey string) (acknowledged bool) {
	payload := w.newPayload(orderKey)
	var err error
	if orderKey == "" {
		_, err = w.db.pool.Exec("INSERT INTO belfry_inbox (type, payload) VALUES (?, ?)", kind, payload)
	} else {
		_, err = w.db.pool.Exec("INSERT INTO belfry_inbox (type, payload, order_key) VALUES (?, ?, ?)", kind, payload, orderKey)
	}
	if err == nil {
		w.note(func(all *acks) { all.Jobs[payload] = 0 })
	}
	return err == nil
}

// insertSyncs gives the service a backlog.
func (w *workload) insertSyncs(count int) {
	for range count {
		w.insertJob("sync", "")
	}
}

// addOrderedJobs adds jobs of two types under a new key, all through the inbox or each through any node.
// It ends at one that is not acknowledged, since that may yet be added after the next.
func (w *workload) addOrderedJobs(random *rand.Rand) {
	key := fmt.Sprint("order-", w.lastJob.Add(1))
	add := func(kind string) bool { return w.insertJob(kind, key) }
	if random.IntN(2) == 0 {
		add = func(kind string) bool { return w.postJob(w.open, w.anySlot(random), kind, key) }
	}
	for _, kind := range []string{"step.send", "step.confirm", "step.confirm", "step.send"} {
		if !add(kind) {
			return
		}
	}
}

func (w *workload) insertItem() {
	id := w.lastItem.Add(1)
	if _, err := w.shop.pool.Exec("INSERT INTO orders (id) VALUES (?)", id); err == nil {
		w.note(func(all *acks) { all.Items = append(all.Items, strconv.FormatInt(id, 10)) })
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
			if outcome := (jobOutcome{j.Status, j.Result.By}); !slices.Contains(all.Outcomes[j.ID], outcome) {
				all.Outcomes[j.ID] = append(all.Outcomes[j.ID], outcome)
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
				w.call(ctx, w.slots[i/2%len(w.slots)], []string{"feed.build", "feed.publish"}[i%2], "")
			}
		})
	}
	callers.Wait()
}

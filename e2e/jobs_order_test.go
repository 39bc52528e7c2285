package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const stepsPerKill = 3

// orderedCall is a job's place among those with its key.
type orderedCall struct{ Key, Step int }

// orderedApp is an application that refuses some calls, and notes each that overtakes or overlaps another with its key.
type orderedApp struct {
	mu     sync.Mutex
	random *rand.Rand
	// done has, for each key, how many of its jobs have had a good answer.
	done map[int]int
	// latest has, for each key, the step of its latest call, and open the node of a call that has no answer yet.
	latest map[int]int
	open   map[int]string
	// The calls of the node doomed get no answer. held counts them.
	doomed string
	held   int
	dead   map[string]bool
	// stepLimit refuses the later steps, so that work is left for each kill.
	stepLimit int
	faults    []string
}

func (a *orderedApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct{ Payload orderedCall }
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	if !a.begin(call.Payload, strings.TrimPrefix(r.URL.Path, "/")) {
		<-r.Context().Done()
		return
	}
	w.WriteHeader(a.end(call.Payload))
}

// begin reports whether the call is to be answered.
func (a *orderedApp) begin(c orderedCall, nodeName string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.dead[nodeName] {
		return false
	}
	if c.Step > a.done[c.Key] || c.Step < a.latest[c.Key] {
		a.faults = append(a.faults, fmt.Sprintf("%+v came when %d were done, after step %d", c, a.done[c.Key], a.latest[c.Key]))
	}
	if other := a.open[c.Key]; other != "" && !a.dead[other] {
		a.faults = append(a.faults, fmt.Sprintf("%+v from %s overlaps a call from %s", c, nodeName, other))
	}
	a.latest[c.Key] = c.Step
	a.open[c.Key] = nodeName
	if nodeName == a.doomed {
		a.held++
	}
	return nodeName != a.doomed
}

func (a *orderedApp) end(c orderedCall) (status int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.open, c.Key)
	if c.Step >= a.stepLimit || a.random.IntN(4) == 0 {
		return http.StatusInternalServerError
	}
	a.done[c.Key] = c.Step + 1
	return http.StatusOK
}

func (a *orderedApp) locked(fn func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	fn()
}

func (a *orderedApp) await(t *testing.T, what string, met func() bool) {
	t.Helper()
	dbtest.Eventually(t, what, func() (ok bool) {
		a.locked(func() { ok = met() })
		return ok
	})
}

func (a *orderedApp) totalDone() (total int) {
	for _, steps := range a.done {
		total += steps
	}
	return total
}

func TestOrderKeysHoldUnderKillsAndRetriesOnThreeNodes(t *testing.T) {
	keys, kills := 20, 1
	if dbtest.Full() {
		keys, kills = 300, 6
	}
	steps := stepsPerKill * (kills + 1)
	eachEngine(t, func(t *testing.T, s *site) {
		app := &orderedApp{
			random: rand.New(rand.NewPCG(1, 2)),
			done:   map[int]int{}, latest: map[int]int{}, open: map[int]string{}, dead: map[string]bool{},
		}
		server := httptest.NewServer(app)
		t.Cleanup(server.Close)
		settings := `{max_attempts: 100000, backoff: 100ms, http: {url: "` + server.URL + `/${NODE}"}}`
		types := fmt.Sprintf("{order: %s, payment: %[1]s, shipment: %[1]s}", settings)
		s.configure(fmt.Sprintf("workers: 5\nnode_timeout: %s\njobs: %s", nodeTimeout, types))
		names := []string{"a", "b", "c"}
		nodes := []*node{s.serveAs("a"), s.serveAs("b"), s.serveAs("c")}
		s.write("jobs.jsonl", orderedJobs(keys, steps))
		s.belfry("import", "jobs", "jobs.jsonl").want(t, 0)

		for kill := range kills {
			i := kill % len(nodes)
			limit := stepsPerKill * (kill + 1)
			app.locked(func() { app.stepLimit = limit })
			app.await(t, "some of the steps that may be done", func() bool { return app.totalDone() >= keys*(limit-2) })
			app.locked(func() {
				app.doomed = names[i]
				app.held = 0
			})
			app.await(t, "a call from the node to kill", func() bool { return app.held > 0 })
			app.locked(func() { app.dead[names[i]] = true })
			nodes[i].kill()
			names[i] += "+"
			nodes[i] = s.serveAs(names[i])
		}
		app.locked(func() { app.stepLimit = steps })
		for step := 1; step <= steps; step++ {
			app.await(t, fmt.Sprint(step, " steps for each key"), func() bool { return app.totalDone() >= keys*step })
		}
		for _, status := range []string{"pending", "processing", "failed"} {
			isEmpty := func() bool { return len(list[job](nodes[0], "/jobs?status="+status)) == 0 }
			dbtest.Eventually(t, "no job to be "+status, isEmpty)
		}
		app.locked(func() { wantSet(t, "faults", app.faults) })
	})
}

// orderedJobs mixes types, and gives later jobs priorities that would start them sooner.
// The steps that stepLimit refuses have the lowest, or their retries would take every worker.
func orderedJobs(keys, steps int) string {
	types := []string{"order", "payment", "shipment"}
	var file strings.Builder
	for step := range steps {
		for key := range keys {
			fmt.Fprintf(&file, `{"type": %q, "order_key": %d, "priority": %d, "payload": {"key": %[2]d, "step": %[4]d}}`+"\n",
				types[step*(1+key%2)%len(types)], key, 100-step%stepsPerKill, step)
		}
	}
	return file.String()
}

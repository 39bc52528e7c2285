package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// A tally is an application that counts the calls for each job and from each node.
type tally struct {
	mu     sync.Mutex
	byJob  map[int]int
	byNode map[string]int
}

func (c *tally) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct{ Payload struct{ N int } }
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byJob[call.Payload.N]++
	c.byNode[r.URL.Path]++
}

func (c *tally) seen() (jobs, nodes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.byJob), len(c.byNode)
}

func TestThreeNodesWorkEachJobAndFireEachDueTimeOnce(t *testing.T) {
	t.Parallel()
	const total = 10_000
	calls := &tally{byJob: map[int]int{}, byNode: map[string]int{}}
	// No call is answered until every node has made one, so none can do all the work.
	together := make(chan struct{})
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.ServeHTTP(w, r)
		select {
		case <-together:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(app.Close)
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	s.configure(beatTask + `
workers: 20
jobs:
  count:
    http: {url: "` + app.URL + `/${NODE}"}
`)
	nodes := []*node{s.serveAs("a"), s.serveAs("b"), s.serveAs("c")}
	beats := nodes[0].watchBeats()

	s.importJobs("count", total)
	dbtest.Eventually(t, "a call from each node", func() bool { _, n := calls.seen(); return n == len(nodes) })
	close(together)
	dbtest.Eventually(t, "a call for each job", func() bool { n, _ := calls.seen(); return n >= total })
	dbtest.Eventually(t, "the queue to empty", func() bool { return len(list[job](nodes[0], "/jobs?type=count&status=processing")) == 0 })

	for _, status := range []string{"pending", "failed", "cancelled"} {
		if left := list[job](nodes[0], "/jobs?type=count&status="+status); len(left) > 0 {
			t.Errorf("job %s is %s: %s", left[0].ID, status, left[0].LastError)
		}
	}
	beats.wantOneRunForEachDueTime()
	for _, n := range nodes {
		n.stop()
	}
	calls.mu.Lock()
	defer calls.mu.Unlock()
	for n := 1; n <= total; n++ {
		if calls.byJob[n] != 1 {
			t.Fatalf("job %d was worked %d times", n, calls.byJob[n])
		}
	}
	t.Logf("calls by node: %v", calls.byNode)
}

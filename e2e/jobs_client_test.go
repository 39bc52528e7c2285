package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/dustin/go-humanize/english"
)

type job struct {
	ID              json.Number
	Type, Status    string
	Payload, Result json.RawMessage
	Attempts        int
	MaxAttempts     int    `json:"max_attempts"`
	LastError       string `json:"last_error"`
}

// enqueue adds a job from the command line, and returns its id.
func (s *site) enqueue(args ...string) string {
	s.t.Helper()
	e := s.belfry(append([]string{"enqueue"}, args...)...)
	e.want(s.t, 0)
	var added job
	check(s.t, json.Unmarshal([]byte(e.stdout), &added))
	return added.ID.String()
}

// awaitJob returns the first job that a query such as "type=mail" finds and that is as wanted.
func (n *node) awaitJob(query, what string, wanted func(job) bool) (found job) {
	n.t.Helper()
	dbtest.Eventually(n.t, what, func() bool {
		for _, found = range list[job](n, "/jobs?"+query) {
			if wanted(found) {
				return true
			}
		}
		return false
	})
	return found
}

// awaitJobEnd returns a job once it is neither pending nor processing.
func (n *node) awaitJobEnd(id string) (j job) {
	n.t.Helper()
	dbtest.Eventually(n.t, "the end of job "+id, func() bool {
		j = get[job](n, "/jobs/"+id)
		return j.Status != "pending" && j.Status != "processing"
	})
	return j
}

// wantJob waits for a job to complete, and checks its attempts and its result.
func (n *node) wantJob(id string, attempts int, result string) {
	n.t.Helper()
	j := n.awaitJobEnd(id)
	if j.Status != "completed" || j.Attempts != attempts || string(j.Result) != result {
		n.t.Errorf("job %s is %s after %d attempts, with the result %s and the error %q; want completed after %d, with %s",
			id, j.Status, j.Attempts, j.Result, j.LastError, attempts, result)
	}
}

// importJobs adds count jobs with the payloads {"n": 1}, {"n": 2} and so on.
func (s *site) importJobs(jobType string, count int) {
	s.t.Helper()
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, `{"type": %q, "payload": {"n": %d}}`+"\n", jobType, i+1)
	}
	s.write("jobs.jsonl", file.String())
	s.belfry("import", "jobs", "jobs.jsonl").want(s.t, 0, "Added "+english.Plural(count, "job", ""))
}

// serveAs starts a node whose commands and configuration see its name as $NODE.
func (s *site) serveAs(name string) *node {
	s.t.Helper()
	s.setenv("NODE", name)
	return s.serve()
}

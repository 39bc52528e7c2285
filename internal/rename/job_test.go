package rename_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
)

func enqueue(t *testing.T, n *runnertest.Node, reqs ...job.Request) []int64 {
	ids, err := n.Jobs.Enqueue(t.Context(), reqs...)
	n.Must(err)
	return ids
}

func work(t *testing.T, n *runnertest.Node) int {
	started, err := n.Jobs.Work(t.Context(), 100)
	n.Must(err)
	return started
}

// counts has each type's pending, processing, completed, failed and cancelled jobs.
func counts(t *testing.T, n *runnertest.Node) string {
	stats, err := n.Jobs.Stats(t.Context())
	n.Must(err)
	var all []string
	for _, s := range stats {
		all = append(all, fmt.Sprint(s.Type, " ", s.Pending, s.Processing, s.Completed, s.Failed, s.Cancelled))
	}
	return strings.Join(all, "; ")
}

func TestJobsOfBothNamesKeepTheirKeysAndTheirOrder(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var keys []string
		mail := func(name, renamedFrom string) []job.Type {
			return []job.Type{{Name: name, RenamedFrom: renamedFrom, Action: failing(&keys), Concurrency: 1}}
		}
		n.Must(n.Jobs.Replace(t.Context(), mail("old", "")))
		enqueue(t, n, job.Request{Type: "old", OrderKey: "a"}, job.Request{Type: "old", UniqueKey: "k", Delay: 9 * time.Hour})
		work(t, n)
		hints, err := advice.ForJobRenames(t.Context(), n.Node().DB, mail("new", ""))
		n.Must(err)
		want(t, "advice", strings.Contains(fmt.Sprint(hints), "renamed_from: old"), true)
		n.Must(n.Jobs.Replace(t.Context(), mail("new", "")))
		enqueue(t, n,
			job.Request{Type: "new"}, job.Request{Type: "new", MaxAttempts: 1},
			job.Request{Type: "new", OrderKey: "a"}, job.Request{Type: "new", UniqueKey: "k", Delay: 9 * time.Hour})
		work(t, n)
		n.Must(n.Jobs.SetPaused(t.Context(), "old", true))
		n.Clock.Advance(time.Hour)

		n.Must(n.Jobs.Replace(t.Context(), mail("new", "old")))

		want(t, "jobs", counts(t, n), "new 4 0 0 1 1")
		causes, err := n.Jobs.Causes(t.Context())
		n.Must(err)
		if len(causes) != 1 || causes[0].Type != "new" || causes[0].Count != 1 {
			t.Errorf("the causes are %+v", causes)
		}
		want(t, "started while paused", work(t, n), 0)
		n.Must(n.Jobs.SetPaused(t.Context(), "new", false))
		work(t, n)
		if len(keys) != 5 || !slices.Equal(keys[3:], keys[:2]) {
			t.Errorf("the first two jobs were tried again, and the keys are %v", keys)
		}
	})
}

func TestAnOldNodeEndsItsJobAndItsRequestsGoToTheNewName(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, old *runnertest.Node) {
		gate := make(runnertest.Gate)
		old.Must(old.Jobs.Define(t.Context(), job.Type{Name: "old", Action: gate}))
		enqueue(t, old, job.Request{Type: "old"})
		ended := make(chan error)
		go func() {
			_, err := old.Jobs.Work(t.Context(), 1)
			ended <- err
		}()
		dbtest.Eventually(t, "the job starts", func() bool { return counts(t, old) == "old 0 1 0 0 0" })

		n := runnertest.Open(t, old.Address)
		n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "new", RenamedFrom: "old", Action: runnertest.Nothing}))
		close(gate)
		old.Must(<-ended)
		enqueue(t, old, job.Request{Type: "old"})
		old.Exec("INSERT INTO belfry_inbox (type) VALUES ('old')")
		nightly(old, t, schedule.Job, "old")
		old.Clock.Advance(24 * time.Hour)
		report, err := old.Tick(t.Context(), 10)
		old.Must(err)

		want(t, "started by the old node", report.Jobs, 0)
		want(t, "jobs", counts(t, n), "new 2 0 1 0 0")
		n.After(24 * time.Hour)
		want(t, "started by the new node", work(t, n), 2)
	})
}

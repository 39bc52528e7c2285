package bulk_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

// site is a node with the job type mail.
type site struct {
	*runnertest.Node
	t       *testing.T
	actions *bulk.Actions
}

func newSite(t *testing.T, n *runnertest.Node) *site {
	t.Helper()
	n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: runnertest.Nothing}))
	return &site{Node: n, t: t, actions: bulk.Of(n.Runner)}
}

func eachSite(t *testing.T, test func(t *testing.T, s *site)) {
	t.Helper()
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) { test(t, newSite(t, n)) })
}

func (s *site) otherNode() *site { return newSite(s.t, runnertest.Open(s.t, s.Address)) }

// enqueue adds jobs that are due in an hour.
func (s *site) enqueue(n int) []int64 {
	s.t.Helper()
	ids, err := s.Jobs.Enqueue(s.t.Context(), slices.Repeat([]job.Request{{Type: "mail", Delay: time.Hour}}, n)...)
	s.Must(err)
	return ids
}

func (s *site) park(queue string, first, last int) {
	s.t.Helper()
	pass, err := s.Failures.Begin(s.t.Context(), queue, failure.Policy{}, failure.Origin{})
	s.Must(err)
	for id := first; id <= last; id++ {
		s.Must(pass.Record(s.t.Context(), fmt.Sprint(id), action.Outcome{Status: action.Failed, Message: "timed out"}))
	}
}

func (s *site) count(req bulk.Request) bulk.Action {
	s.t.Helper()
	counted, err := s.actions.Count(s.t.Context(), "asker", req)
	s.Must(err)
	return counted
}

func (s *site) finish(counted bulk.Action) bulk.Result {
	s.t.Helper()
	work, err := s.actions.Start(s.t.Context(), nil, counted.ID, "vera")
	s.Must(err)
	result, err := work.Wait(s.t.Context())
	s.Must(err)
	return result
}

// takeOneBatch starts an action on a node that is shutting down.
func (s *site) takeOneBatch(counted bulk.Action) {
	s.t.Helper()
	stopped := make(chan struct{})
	close(stopped)
	work, err := s.actions.Start(s.t.Context(), stopped, counted.ID, "vera")
	s.Must(err)
	if _, err := work.Wait(s.t.Context()); !errors.Is(err, bulk.ErrLeft) {
		s.t.Fatalf("the work ended with %v, want ErrLeft", err)
	}
}

func (s *site) get(id int64) bulk.Action {
	s.t.Helper()
	stored, err := s.actions.Get(s.t.Context(), id)
	s.Must(err)
	return stored
}

func (s *site) jobsWith(status job.Status) int {
	s.t.Helper()
	n, err := s.Jobs.Count(s.t.Context(), job.Filter{Status: status})
	s.Must(err)
	return n
}

// entries has the audit entries about a target, or all, in words.
func (s *site) entries(target string) []string {
	s.t.Helper()
	entries, err := audit.OfNode(s.Node.Node()).List(s.t.Context(), audit.Filter{Target: target}, 10)
	s.Must(err)
	var words []string
	for _, e := range entries {
		words = append(words, e.Who+" "+e.Action+" "+e.Detail)
	}
	return words
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var cancelPending = bulk.OnJobs(bulk.CancelJobs, job.Filter{Status: job.Pending})

func TestAnActionLeavesAloneWhatArrivedAfterItsCount(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.enqueue(120)
		s.park("orders", 1, 2)
		cancel := s.count(cancelPending)
		dismiss := s.count(bulk.OnItems(bulk.DismissItems, failure.Filter{}))
		s.enqueue(30)
		s.park("orders", 3, 42)

		equal(t, "cancelled", 120, s.finish(cancel).Changed)
		equal(t, "pending", 30, s.jobsWith(job.Pending))
		equal(t, "dismissed", 2, s.finish(dismiss).Changed)
		waiting, err := s.Failures.Count(t.Context(), failure.Filter{State: failure.Waiting})
		s.Must(err)
		equal(t, "waiting", 40, waiting)

		if _, err := s.actions.Start(t.Context(), nil, cancel.ID, "vera"); !errors.Is(err, bulk.ErrStarted) {
			t.Errorf("a second start: %v, want ErrStarted", err)
		}
	})
}

func TestARetryDoesNotUndoALaterCancel(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ids := s.enqueue(3)
		retry := s.count(bulk.OnJobs(bulk.RetryJobs, job.Filter{}))
		_, err := s.Jobs.Cancel(t.Context(), job.Filter{IDs: ids[:1]})
		s.Must(err)

		result := s.finish(retry)

		equal(t, "changed and left alone", []int{2, 1}, []int{result.Changed, result.LeftAlone()})
		equal(t, "cancelled", 1, s.jobsWith(job.Cancelled))
	})
}

func TestAnotherNodeFinishesAfterAShutdown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ids := s.enqueue(450)
		cancel := s.count(cancelPending)
		s.takeOneBatch(cancel)
		equal(t, "the audit log meanwhile", []string{"vera job.cancel 200 jobs so far"}, s.entries(""))

		_, err := s.otherNode().Tick(t.Context(), 1)
		s.Must(err)

		equal(t, "cancelled", 450, s.jobsWith(job.Cancelled))
		for _, id := range []int64{ids[0], ids[449]} {
			equal(t, "the entries of a job", []string{"vera job.cancel 450 jobs"}, s.entries(fmt.Sprint(id)))
		}
	})
}

func TestNoRecordIsChangedTwiceAfterACrash(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ids := s.enqueue(250)
		cancel := s.count(cancelPending)
		s.Exec("CREATE TABLE kept AS SELECT * FROM belfry_bulk_batches WHERE number = 1")
		s.takeOneBatch(cancel)
		// This is how a crash leaves it between a batch's changes and the batch's removal.
		s.Exec("INSERT INTO belfry_bulk_batches SELECT * FROM kept",
			fmt.Sprint("UPDATE belfry_bulk_actions SET node_id = ", s.Node.Node().Membership().ID))
		_, err := s.Jobs.Retry(t.Context(), job.Filter{IDs: ids[:1]})
		s.Must(err)

		other := s.otherNode()
		s.Must(other.actions.Tick(t.Context()))
		equal(t, "while its node lives", bulk.Running, s.get(cancel.ID).State)
		other.Clock.Advance(2 * time.Minute)
		s.Must(other.actions.Tick(t.Context()))

		equal(t, "after its node fell silent", bulk.Ended, s.get(cancel.ID).State)
		equal(t, "pending", 1, s.jobsWith(job.Pending))
		equal(t, "the audit log", []string{"vera job.cancel 250 jobs"}, s.entries(""))
	})
}

func TestAnErrorEndsAnActionAndUndoesItsBatch(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.enqueue(3)
		s.Exec("DROP TABLE belfry_audit_details")

		result, err := s.actions.Do(t.Context(), "vera", cancelPending)

		if err == nil || !result.Stopped || result.State != bulk.Ended {
			t.Errorf("result = %+v, %v; want a stopped action and its error", result, err)
		}
		equal(t, "pending", 3, s.jobsWith(job.Pending))
	})
}

func TestAnItemIsFoundByItsOwnIDAfterItIsCleared(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.park("orders", 1015, 1016)
		s.park("invoices", 1016, 1016)

		s.finish(s.count(bulk.OnItems(bulk.ClearItems, failure.Filter{})))

		equal(t, "entries", []string{"vera parked.clear 3 items"}, s.entries("1016"))
		equal(t, "entries of another id", nil, s.entries("101"))
	})
}

func TestOldQuestionsAndReportsAreRemovedButNoRunningAction(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ids := s.enqueue(250)
		ended := s.finish(s.count(bulk.OnJobs(bulk.CancelJobs, job.Filter{IDs: ids[:1]})))
		unanswered := s.count(cancelPending)
		running := s.count(cancelPending)
		s.takeOneBatch(running)

		s.After(25 * time.Hour)

		for _, id := range []int64{ended.ID, unanswered.ID} {
			if _, err := s.actions.Get(t.Context(), id); !errors.Is(err, bulk.ErrNotFound) {
				t.Errorf("action %d: %v, want ErrNotFound", id, err)
			}
		}
		s.Must(s.actions.Tick(t.Context()))
		equal(t, "changed", 249, s.get(running.ID).Changed)
	})
}

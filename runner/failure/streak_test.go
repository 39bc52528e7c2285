package failure_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

var (
	refused = action.Outcome{Status: action.Failed, Message: "connection refused"}
	worked  = action.Outcome{Status: action.OK}
)

func resultsOf(first, last int, outcome action.Outcome) (results []failure.Result) {
	for id := first; id <= last; id++ {
		results = append(results, failure.Result{ItemID: strconv.Itoa(id), Outcome: outcome})
	}
	return results
}

func beginOrders(t *testing.T, n *runnertest.Node) *failure.Pass {
	pass, err := n.Failures.Begin(t.Context(), "orders", failure.Policy{FailingAfter: 3}, failure.Origin{})
	n.Must(err)
	return pass
}

func recordEach(t *testing.T, n *runnertest.Node, results ...[]failure.Result) {
	pass := beginOrders(t, n)
	for _, r := range slices.Concat(results...) {
		n.Must(pass.Record(t.Context(), r.ItemID, r.Outcome))
	}
}

func wantRung(t *testing.T, n *runnertest.Node, want ...string) {
	t.Helper()
	list, err := n.Bell.List(t.Context(), 0, 0, 10)
	n.Must(err)
	var rung []string
	for _, notification := range slices.Backward(list) {
		rung = append(rung, notification.Text)
	}
	if diff := cmp.Diff(want, rung); diff != "" {
		t.Errorf("the bell (-want +got):\n%s", diff)
	}
}

const threeFailed = "3 items of orders failed in a row. The last error: connection refused"

func TestAStreakOfItemsRingsOnceAcrossRuns(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		recordEach(t, n, resultsOf(1, 2, refused), resultsOf(3, 3, worked), resultsOf(4, 5, refused))
		recordEach(t, n,
			resultsOf(1, 2, refused),
			resultsOf(10, 13, action.Outcome{Status: action.Later}),
			resultsOf(14, 17, action.Outcome{Status: action.Skipped}),
		)
		wantRung(t, n)

		recordEach(t, runnertest.Open(t, n.Address), resultsOf(20, 26, refused))
		wantRung(t, n, threeFailed)

		recordEach(t, n, resultsOf(30, 31, worked))
		wantRung(t, n, threeFailed, "orders works again after 9 failed items.")
	})
}

func TestABatchWithASuccessIsNoStreak(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Must(beginOrders(t, n).EndWith(t.Context(), slices.Concat(resultsOf(1, 1, worked), resultsOf(2, 9, refused))))
		wantRung(t, n)

		n.Must(beginOrders(t, n).EndWith(t.Context(), resultsOf(10, 12, refused)))
		wantRung(t, n, threeFailed)
	})
}

package failure_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/changehook"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

// wantRecords compares the records, newest first, each as its item's id and its state.
func wantRecords(t *testing.T, n *runnertest.Node, want ...string) {
	t.Helper()
	items, err := n.Failures.List(t.Context(), failure.Filter{}, 0, 100)
	n.Must(err)
	var got []string
	for _, item := range items {
		got = append(got, fmt.Sprint(item.ItemID, " ", item.State))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("records (-want +got):\n%s", diff)
	}
}

func TestTransientFailureDoesNotLiftPermanent(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		pass := begin(t, n, "a")
		n.Must(pass.Record(t.Context(), "1", action.Outcome{Status: action.Failed, Permanent: true}))
		n.Must(pass.Record(t.Context(), "1", failed("gateway")))
		wantRecords(t, n, "1 permanent")
	})
}

func TestSweepKeepsAnItemThatWasDismissedMeanwhile(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Must(begin(t, n, "a").EndWith(t.Context(), []failure.Result{
			{ItemID: "1", Outcome: failed("x")},
			{ItemID: "2", Outcome: failed("x")},
		}))
		n.After(8 * 24 * time.Hour)
		pass := begin(t, n, "a")
		_, err := n.Failures.Dismiss(t.Context(), failure.Filter{IDs: []int64{2}})
		n.Must(err)

		n.Must(pass.Sweep(t.Context(), false))

		wantRecords(t, n, "2 dismissed")
	})
}

func TestItemThatStopsMatchingBeforeItsLockIsLeftAlone(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		for _, queue := range []string{"a", "b"} {
			n.Must(begin(t, n, queue).Record(t.Context(), "1", failed("gateway")))
		}
		// Both are listed at once. While the first queue is locked, the other's item is dismissed.
		ctx := changehook.With(t.Context(), func(ctx context.Context, tx *db.Tx, changes []changehook.Change) error {
			otherID := 3 - changes[0].ID
			return tx.UpdateFailure(ctx, db.UpdateFailureParams{ID: otherID, State: "dismissed", UpdatedAt: tx.Now})
		})

		cleared, err := n.Failures.Clear(ctx, failure.Filter{State: failure.Waiting})

		n.Must(err)
		if cleared != 1 {
			t.Errorf("cleared %d items, want 1", cleared)
		}
		wantRecords(t, n, "1 dismissed")
	})
}

func TestSummaryIsBoundedAndAddsUp(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var results []failure.Result
		for i, name := range []string{"ann", "ann", "ann", "bob", "bob", "cid", "dan"} {
			results = append(results, failure.Result{ItemID: strconv.Itoa(i), Outcome: failed("no " + name)})
		}
		n.Must(begin(t, n, "a").EndWith(t.Context(), results))
		n.Must(begin(t, n, "b").EndWith(t.Context(), results[6:]))
		rare, err := n.Failures.Get(t.Context(), 7)
		n.Must(err)

		for _, c := range []struct {
			filter failure.Filter
			want   []string
		}{
			{failure.Filter{}, []string{"a 3 no ann 0", "a 4  3", "b 1  1"}},
			{failure.Filter{Queue: "b"}, []string{"b 1 no dan 0", "a 7  4"}},
			{failure.Filter{Cause: rare.Cause}, []string{"a 1 no dan 0", "b 1 no dan 0", "a 6  3"}},
		} {
			groups, err := n.Failures.Summary(t.Context(), c.filter, 1)
			n.Must(err)
			var got []string
			for _, g := range groups {
				got = append(got, fmt.Sprintf("%s %d %s %d", g.Queue, g.Count, g.Example, g.OtherCauses))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("summary of %+v (-want +got):\n%s", c.filter, diff)
			}
		}
	})
}

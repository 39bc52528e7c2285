package failure_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

func failed(message string) action.Outcome {
	return action.Outcome{Status: action.Failed, Message: message}
}

func begin(t *testing.T, n *runnertest.Node, queue string) *failure.Pass {
	t.Helper()
	pass, err := n.Failures.Begin(t.Context(), queue, failure.Policy{ExhaustedAfter: 2}, failure.Origin{})
	n.Must(err)
	return pass
}

func TestGroupsAlwaysCountTheRecords(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		random := rand.New(rand.NewPCG(1, 2))
		ctx := t.Context()
		passes := []*failure.Pass{begin(t, n, "a"), begin(t, n, "b")}
		outcomes := []action.Outcome{
			failed("gateway"), failed("no stock"),
			{Status: action.OK}, {Status: action.Skipped}, {Status: action.Failed, Permanent: true},
		}
		filters := []failure.Filter{
			{Queue: "a", State: failure.Waiting}, {Search: "STOCK"}, {State: failure.Permanent}, {IDs: []int64{3, 9, 20}},
		}
		for step := range 200 {
			var err error
			switch f := filters[random.IntN(len(filters))]; random.IntN(12) {
			case 0:
				_, err = n.Failures.Clear(ctx, f)
			case 1:
				_, err = n.Failures.Dismiss(ctx, f)
			case 2:
				_, err = n.Failures.MakeDue(ctx, f)
			default:
				err = passes[random.IntN(2)].Record(ctx, strconv.Itoa(random.IntN(8)), outcomes[random.IntN(len(outcomes))])
			}
			n.Must(err)

			items, err := n.Failures.List(ctx, failure.Filter{}, 0, 100)
			n.Must(err)
			groups, err := n.Failures.Groups(ctx)
			n.Must(err)
			if len(items) > 0 {
				// A cause spans queues and states.
				alike := slices.DeleteFunc(slices.Clone(items), func(item failure.Item) bool {
					return item.Cause != items[0].Cause
				})
				listed, err := n.Failures.List(ctx, failure.Filter{Cause: items[0].Cause}, 0, 3)
				n.Must(err)
				if diff := cmp.Diff(alike[:min(len(alike), 3)], listed); diff != "" {
					t.Fatalf("a cause's items after step %d (-want +got):\n%s", step, diff)
				}
			}
			want := map[string]int{}
			got := map[string]int{}
			for _, item := range items {
				want[fmt.Sprint(item.Queue, item.State, item.Cause)]++
			}
			for _, g := range groups {
				got[fmt.Sprint(g.Queue, g.State, g.Cause)] = g.Count
			}
			if !maps.Equal(want, got) {
				t.Fatalf("after step %d (-records +groups):\n%s", step, cmp.Diff(want, got))
			}
		}
	})
}

func TestFiltersPageAndActOnExactlyTheirMatches(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		ctx := t.Context()
		pass := begin(t, n, "orders")
		var all []int64
		for i := 1; i <= 520; i++ {
			message := fmt.Sprintf("order %d: gateway timed out after 3.%ds", i, i)
			if i%100 == 0 {
				message = "100% off"
			}
			n.Must(pass.Record(ctx, strconv.Itoa(i), failed(message)))
			all = append(all, int64(i))
		}
		groups, err := n.Failures.Groups(ctx)
		n.Must(err)

		for want, f := range map[int]failure.Filter{
			515: {Queue: "orders", State: failure.Waiting, Cause: groups[0].Cause},
			5:   {Search: "%"},
			520: {IDs: all},
			0:   {IDs: []int64{}},
		} {
			listed := 0
			for after := int64(0); ; {
				page, err := n.Failures.List(ctx, f, after, 200)
				n.Must(err)
				if listed += len(page); len(page) < 200 {
					break
				}
				after = page[199].ID
			}
			if count, err := n.Failures.Count(ctx, f); count != want || listed != want || err != nil {
				t.Errorf("counted %d and listed %d, want %d; %v", count, listed, want, err)
			}
		}
		if cleared, err := n.Failures.Clear(ctx, failure.Filter{Cause: groups[0].Cause}); cleared != 515 || err != nil {
			t.Errorf("cleared %d, %v", cleared, err)
		}
	})
}

func TestAGroupsExampleIsOfAnItemThatIsStillParked(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		ctx := t.Context()
		pass := begin(t, n, "orders")
		for _, id := range []string{"1", "2", "3"} {
			n.Must(pass.Record(ctx, id, failed("order "+id+" has no address")))
		}
		n.Must(pass.Record(ctx, "1", action.Outcome{Status: action.OK}))
		n.Must(pass.Forget(ctx, "3"))

		groups, err := n.Failures.Groups(ctx)
		if err != nil || len(groups) != 1 || groups[0].Example != "order 2 has no address" {
			t.Errorf("got %+v, %v", groups, err)
		}
	})
}

func TestRetryAfterOnlyLengthensTheDelay(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		pass := begin(t, n, "orders")
		for asked, want := range map[time.Duration]time.Duration{time.Second: time.Minute, time.Hour: time.Hour} {
			n.Must(pass.Record(t.Context(), asked.String(), action.Outcome{Status: action.Failed, RetryAfter: asked}))
			if got := pass.Look(asked.String()).DueAt.Sub(n.Clock.Now()); got != want {
				t.Errorf("Retry-After of %s parks for %s", asked, got)
			}
		}
	})
}

func TestAQueueIsNamedLikeATask(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t))
	_, err := n.Failures.Begin(t.Context(), "Orders", failure.Policy{}, failure.Origin{})
	if err == nil || !strings.Contains(err.Error(), "lower-case") {
		t.Errorf("got %v", err)
	}
}

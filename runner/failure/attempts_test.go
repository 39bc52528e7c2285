package failure_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

var succeeded = action.Outcome{Status: action.OK}

// allAttempts follows the pages to their end.
func allAttempts(t *testing.T, n *runnertest.Node, f failure.AttemptFilter, limit int) (all []failure.Attempt) {
	t.Helper()
	for after := ""; ; {
		page, next, err := n.Failures.Attempts(t.Context(), f, after, limit)
		n.Must(err)
		all = append(all, page...)
		if next == "" {
			return all
		}
		if len(page) != limit {
			t.Fatalf("a page before the last has %d attempts, want %d", len(page), limit)
		}
		after = next
	}
}

func TestAnItemIsFoundAsPeopleTypeIt(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		const binary = "ff00fe00112243445566778899aabb00"
		long := strings.Repeat("aB", 95)
		pass := begin(t, n, "orders")
		for _, id := range []string{
			"1042", "10420", "#77", " 5 ", "5", "Ab-7", "aB-7", "Ab-70", "ŽLUŤ", "50%", "a_c", "abc", "\xff\x00x", binary, long,
		} {
			n.Must(pass.Record(t.Context(), id, succeeded))
		}
		n.Must(pass.End(t.Context()))
		found := func(f failure.AttemptFilter) (ids []string) {
			for _, a := range allAttempts(t, n, f, 1) {
				ids = append(ids, a.ItemID)
			}
			slices.Sort(ids)
			return ids
		}

		for typed, want := range map[string][]string{
			"1042": {"1042"}, " \t1042\u00a0\r\n": {"1042"}, "#1042": {"1042"}, "# 1042": {"1042"}, "104": nil,
			"#77": {"#77"}, " 5 ": {" 5 ", "5"}, "ab-7": {"Ab-7", "aB-7"}, "žluť": {"ŽLUŤ"},
			"50%": {"50%"}, "%": nil, "A_C": {"a_c"}, "\xff\x00X": {"\xff\x00x"}, "\xff": nil, "": nil, "#": nil,
			"0x" + strings.ToUpper(binary): {binary}, "FF00FE00-1122-4344-5566-778899AABB00": {binary},
			strings.ToUpper(long): {long}, strings.Repeat(long, 1000): nil,
		} {
			if got := found(failure.AttemptFilter{ItemID: typed, Loose: true}); !slices.Equal(got, want) {
				t.Errorf("%.50q finds %q, want %q", typed, got, want)
			}
		}
		//nolint:gocritic // the space is meant
		for id, want := range map[string][]string{"Ab-7": {"Ab-7"}, "ab-7": nil, "1042 ": nil, "#1042": nil} {
			if got := found(failure.AttemptFilter{ItemID: id}); !slices.Equal(got, want) {
				t.Errorf("exactly %q finds %q, want %q", id, got, want)
			}
		}
	})
}

func TestPagesOfAttemptsHaveEachOnceAndNewestFirst(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		random := rand.New(rand.NewPCG(3, 4))
		n.Define(task.Task{Name: "feed", Action: action.Command{Script: "true"}})
		database := n.Node().DB
		start := database.Now()
		runs := []int64{n.Run("feed").ID, n.Run("feed").ID}
		// Many attempts share a time, and the first ten are as the first release left them.
		for i := range 60 {
			if i >= 10 && (i == 10 || random.IntN(5) == 0) {
				n.Clock.Advance(time.Second)
			}
			id := []string{"a", "A"}[random.IntN(2)]
			outcome := action.Outcome{Status: []action.Status{action.OK, action.Failed}[random.IntN(2)], Message: strconv.Itoa(i)}
			if i >= 10 && random.IntN(2) == 0 {
				n.Must(begin(t, n, "own").EndWith(t.Context(), []failure.Result{{ItemID: id, Outcome: outcome}}))
				continue
			}
			row := db.RunItem{RunID: runs[i%2], Seq: int64(i + 1), ItemID: id, Status: string(outcome.Status), Message: outcome.Message}
			if i >= 10 {
				row.EndedAt = database.Now().UnixMicro()
			}
			n.Must(database.SaveRunItems(t.Context(), []db.RunItem{row}))
		}

		all := allAttempts(t, n, failure.AttemptFilter{ItemID: "a", Loose: true}, 100)
		distinct := map[string]bool{}
		for _, a := range all {
			distinct[a.Message] = true
		}
		isNewestFirst := slices.IsSortedFunc(all, func(a, b failure.Attempt) int { return b.EndedAt.Compare(a.EndedAt) })
		if len(all) != 60 || len(distinct) != 60 || !isNewestFirst || !all[59].EndedAt.Equal(start) {
			t.Fatalf("want 60 attempts, newest first, back to %s: %v", start, all)
		}
		middle := all[30].EndedAt
		for name, tc := range map[string]struct {
			filter failure.AttemptFilter
			keeps  func(failure.Attempt) bool
		}{
			"all":    {failure.AttemptFilter{}, func(failure.Attempt) bool { return true }},
			"queue":  {failure.AttemptFilter{Queue: "own"}, func(a failure.Attempt) bool { return a.RunID == 0 }},
			"status": {failure.AttemptFilter{Status: action.OK}, func(a failure.Attempt) bool { return a.Status == action.OK }},
			"since":  {failure.AttemptFilter{Since: middle}, func(a failure.Attempt) bool { return !a.EndedAt.Before(middle) }},
			"until":  {failure.AttemptFilter{Until: middle}, func(a failure.Attempt) bool { return a.EndedAt.Before(middle) }},
			"allows": {
				failure.AttemptFilter{Allows: func(queue string) bool { return queue == "feed" }},
				func(a failure.Attempt) bool { return a.RunID != 0 },
			},
		} {
			want := slices.DeleteFunc(slices.Clone(all), func(a failure.Attempt) bool { return !tc.keeps(a) })
			tc.filter.ItemID = "a"
			tc.filter.Loose = true
			for _, limit := range []int{1, 7} {
				if diff := cmp.Diff(want, allAttempts(t, n, tc.filter, limit)); diff != "" || len(want) == 0 {
					t.Errorf("%s, %d a page (-want +got):\n%s", name, limit, diff)
				}
			}
		}
		for _, after := range []string{"7", "1_2_3x", "1_2_", "x"} {
			if _, _, err := n.Failures.Attempts(t.Context(), failure.AttemptFilter{}, after, 0); !errors.Is(err, failure.ErrBadCursor) {
				t.Errorf("after %q: %v", after, err)
			}
		}
	})
}

func TestAnOwnLoopsAttemptsAreKeptUntilRetention(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		statuses := func(id string) (got []string) {
			for _, a := range allAttempts(t, n, failure.AttemptFilter{ItemID: id}, 100) {
				got = append(got, fmt.Sprint(a.Status, " ", a.Message))
			}
			return got
		}
		pass := begin(t, n, "orders")
		for id := range 1200 {
			n.Must(pass.Record(t.Context(), strconv.Itoa(id), succeeded))
		}
		if len(statuses("999")) != 1 {
			t.Error("successes pile up until the pass ends")
		}
		n.Clock.Advance(time.Minute)
		for _, outcome := range []action.Outcome{
			failed("down for ann@example.com"), {Status: action.Failed, NotStarted: true}, {Status: action.Later, Reason: "unpaid"},
			succeeded, succeeded,
		} {
			n.Must(pass.Record(t.Context(), "1199", outcome))
		}
		n.Must(pass.End(t.Context()))
		want := []string{"ok ", "ok ", "later unpaid", "error down for a***@example.com", "ok "}
		if diff := cmp.Diff(want, statuses("1199")); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}

		n.Must(n.Node().Clean(t.Context(), n.Clock.Now(), time.Minute))

		if diff := cmp.Diff(want[:4], slices.Concat(statuses("0"), statuses("1199"))); diff != "" {
			t.Errorf("after retention (-want +got):\n%s", diff)
		}
	})
}

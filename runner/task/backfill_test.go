package task_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func wantError(t *testing.T, what string, want, got error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

// bellTexts has the notifications, oldest first.
func bellTexts(t *testing.T, n *runnertest.Node) (texts []string) {
	list, err := n.Bell.List(t.Context(), 0, 0, 100)
	n.Must(err)
	for _, note := range slices.Backward(list) {
		texts = append(texts, note.Text)
	}
	return texts
}

func TestStopFromAnotherNodeHoldsBetweenTwoDays(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var l dateLog
		n.Define(task.Task{Name: "pay", Action: &l})
		other := runnertest.Open(t, n.Address)
		req := task.Request{Task: "pay", Date: monday, Through: sunday}
		req.Progress = func(p task.Progress) {
			if p.Done == 2 {
				_, err := other.Tasks.StopBackfill(t.Context(), 1, "vera")
				wantError(t, "Stop", nil, err)
			}
		}

		_, err := n.Tasks.Run(t.Context(), req)

		contains(t, "the answer", fmt.Sprint(err), "stopped before 2026-02-25: cancelled by vera")
		equal(t, "days", "23 24", l.days())
		equal(t, "the cause in the list", "cancelled by vera", backfills(t, n)[0].Message)
		_, err = other.Tasks.StopBackfill(t.Context(), 1, "vera")
		wantError(t, "a second Stop", task.ErrBackfillStopped, err)

		ticket, err := n.Tasks.Resume(t.Context(), 1, "vera")
		n.Must(err)
		n.Wait(ticket)
		equal(t, "days after Resume", "25 26 27 28 01", l.days())
	})
}

func TestCancelThatComesTooLateForItsDayStopsTheRest(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		other := runnertest.Open(t, n.Address)
		n.Define(task.Task{Name: "pay", Action: action.Func(func(ctx context.Context, in action.Input) error {
			return other.Tasks.Cancel(context.WithoutCancel(ctx), in.RunID, "vera")
		})})

		last, _ := n.Tasks.Run(t.Context(), task.Request{Task: "pay", Date: monday, Through: sunday})

		equal(t, "the last day that ran", monday, last.Date)
	})
}

func TestOnlyAStoppedBackfillIsDiscarded(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "pay", Dates: task.PreviousWeek, Action: make(runnertest.Gate)})
		_, ticket := n.Start("pay")

		_, err := n.Tasks.DiscardStopped(t.Context(), 1)
		wantError(t, "while it runs", task.ErrBackfillRunning, err)

		_, err = n.Tasks.StopBackfill(t.Context(), 1, "vera")
		n.Must(err)
		equal(t, "the day in hand", task.Cancelled, n.Wait(ticket).Status)
		b, err := n.Tasks.DiscardStopped(t.Context(), 1)
		n.Must(err)
		equal(t, "days discarded", 7, len(b.Left))
		equal(t, "backfills", 0, len(backfills(t, n)))
	})
}

func TestDiscardStopsAResumeThatHasNotStartedADay(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		l := dateLog{broken: monday}
		n.Define(task.Task{Name: "pay", OncePerDate: task.OnceAny, Action: &l})
		n.Request(task.Request{Task: "pay", Date: monday, Through: sunday})
		l.days()
		// The Discard comes once the request has read its days and passed over Monday, which has had its attempt.
		discard := func(task.Progress) {
			if _, err := n.Tasks.DiscardStopped(t.Context(), 1); err != nil {
				t.Error(err)
			}
		}

		run := n.Request(task.Request{Task: "pay", Date: monday, Through: sunday, Progress: discard})

		equal(t, "answer", "no day is left", run.Message)
		equal(t, "days", "", l.days())
	})
}

func TestDaysThatGetDoneWithOtherParamsLeaveTheList(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		l := dateLog{broken: wednesday}
		n.Define(task.Task{Name: "pay", Params: map[string]task.Param{"rates": {Default: "bank"}}, Action: &l})
		n.Request(task.Request{Task: "pay", Date: monday, Through: sunday})
		l.broken = ""
		cached := map[string]string{"rates": "cache"}

		n.Request(task.Request{Task: "pay", Date: wednesday, Through: "2026-02-28", Params: cached})
		equal(t, "left", []string{sunday}, backfills(t, n)[0].Left)

		n.Request(task.Request{Task: "pay", Date: sunday, Params: cached})
		equal(t, "backfills", 0, len(backfills(t, n)))
	})
}

func TestAFailedDayThatIsPassedOverIsNotReportedAsRecovered(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "pay", OncePerDate: task.OnceAny, Action: &dateLog{broken: wednesday}})
		week := task.Request{Task: "pay", Date: monday, Through: sunday}
		n.Request(week)
		equal(t, "days that need force", []string{wednesday}, backfills(t, n)[0].NeedForce)

		n.Request(week)

		equal(t, "notifications", []string{
			"pay failed for 2026-02-25: no rates", "pay succeeded for 2026-02-26, but 2026-02-25 is still not done.",
		}, bellTexts(t, n))
	})
}

func TestPreviewNamesTheDaysThatWouldRunEarly(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t))
	const today, tomorrow = "2026-03-02", "2026-03-03"
	for _, c := range []struct {
		once          task.Once
		dates         task.Span
		date, through string
		want          []string
	}{
		{task.OnceSuccess, "", tomorrow, "", []string{tomorrow}},
		{task.OnceSuccess, "", today, "", nil},
		{task.OnceAny, task.Yesterday, "", "", nil},
		{task.OnceAny, task.Yesterday, monday, today, []string{today}},
		{task.OnceAny, task.PreviousMonth, "2026-02-28", today, []string{sunday, today}},
		{"", task.Yesterday, today, "", nil},
		{"", task.Yesterday, tomorrow, "", []string{tomorrow}},
		{"", "", tomorrow, "", nil},
	} {
		n.Define(task.Task{Name: "pay", OncePerDate: c.once, Dates: c.dates, Action: runnertest.Nothing})
		preview, err := n.Tasks.Preview(t.Context(), task.Request{Task: "pay", Date: c.date, Through: c.through})
		n.Must(err)
		equal(t, fmt.Sprint(c), fmt.Sprint(c.want), fmt.Sprint(preview.Early))
	}

	n.Define(task.Task{Name: "pay", OncePerDate: task.OnceSuccess, Action: runnertest.Nothing})
	contains(t, "the warning of a run that is not asked about", n.Request(task.Request{Task: "pay", Date: tomorrow}).Warning,
		"2026-03-03 has not come yet")
}

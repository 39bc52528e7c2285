package task_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

// The clock starts on Monday 2 March, so the week before is 23 February to 1 March.
const monday, wednesday, sunday = "2026-02-23", "2026-02-25", "2026-03-01"

// dateLog is an action that notes each date, and fails on one.
type dateLog struct {
	mu     sync.Mutex
	ran    []string
	broken string
}

func (l *dateLog) Do(_ context.Context, in action.Input) action.Outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ran = append(l.ran, in.Date[8:])
	if in.Date == l.broken {
		return action.Outcome{Status: action.Failed, Message: "no rates"}
	}
	return action.Outcome{Status: action.OK}
}

// days returns the days of the month that ran since it was last called.
func (l *dateLog) days() string {
	defer func() { l.ran = nil }()
	return strings.Join(l.ran, " ")
}

func dayStatus(t *testing.T, n *runnertest.Node, name, date string) task.DayStatus {
	days, err := n.Tasks.Calendar(t.Context(), name, date, date)
	n.Must(err)
	return days[date].Status
}

func backfills(t *testing.T, n *runnertest.Node) []task.BackfillState {
	list, err := n.Tasks.Backfills(t.Context())
	n.Must(err)
	return list
}

func TestDatesOn(t *testing.T) {
	for _, c := range []struct {
		span     task.Span
		on, want string
	}{
		{"", "2026-03-01", "1 2026-03-01 2026-03-01"},
		{task.Yesterday, "2028-03-01", "1 2028-02-29 2028-02-29"},
		{task.PreviousWeek, "2026-03-02", "7 2026-02-23 2026-03-01"},
		{task.PreviousWeek, "2026-03-08", "7 2026-02-23 2026-03-01"},
		{task.PreviousMonth, "2026-03-31", "28 2026-02-01 2026-02-28"},
		{task.PreviousMonth, "2026-01-01", "31 2025-12-01 2025-12-31"},
	} {
		days := task.Task{Dates: c.span}.DatesOn(c.on)
		equal(t, fmt.Sprint(c.span, " on ", c.on), c.want, fmt.Sprint(len(days), " ", days[0], " ", days[len(days)-1]))
	}
}

func TestDateThatSucceededNeverRunsAgainUnlessForced(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, a *runnertest.Node) {
		var l dateLog
		pay := task.Task{Name: "pay", OncePerDate: task.OnceSuccess, Action: &l}
		a.Define(pay)
		nodes := []*runnertest.Node{a, runnertest.Open(t, a.Address, pay)}
		var triggers sync.WaitGroup
		for i := range 20 {
			triggers.Go(func() {
				trigger := []task.Trigger{task.Cron, task.Manual, task.CLI, task.API, task.Backfill}[i%5]
				req := task.Request{Task: "pay", Date: sunday, Trigger: trigger}
				if _, err := nodes[i%2].Tasks.Run(t.Context(), req); err != nil {
					t.Error(err)
				}
			})
		}
		triggers.Wait()
		equal(t, "under simultaneous triggers", "01", l.days())

		a.After(400 * 24 * time.Hour)
		runs, err := a.Runs.List(t.Context(), task.Filter{})
		a.Must(err)
		equal(t, "runs kept", 0, len(runs))
		equal(t, "a year on", task.AlreadyRan, a.Request(task.Request{Task: "pay", Date: sunday}).Reason)

		l.broken = sunday
		equal(t, "forced", task.Failed, a.Request(task.Request{Task: "pay", Date: sunday, Force: true}).Status)
		equal(t, "after a forced run failed", task.AlreadyRan, a.Request(task.Request{Task: "pay", Date: sunday}).Reason)
	})
}

func TestFailedDateRunsAgainOnlyWithSuccess(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		for once, want := range map[task.Once]string{task.OnceAny: "02", task.OnceSuccess: "02 02"} {
			l := &dateLog{broken: "2026-03-02"}
			n.Define(task.Task{Name: string(once), OncePerDate: once, Action: l})
			n.Run(string(once))
			n.Run(string(once))
			equal(t, string(once), want, l.days())
			equal(t, "calendar", task.DayFailed, dayStatus(t, n, string(once), l.broken))
		}
	})
}

func TestWeekThatFailsOnWednesdayResumesThere(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		l := &dateLog{broken: wednesday}
		// Neither the guard nor the lack of once_per_date gets in the way.
		n.Define(task.Task{Name: "pay", Dates: task.PreviousWeek, AtMostOncePer: time.Hour, Action: l})

		equal(t, "answer", wednesday, n.Run("pay").Date)
		equal(t, "first try", "23 24 25", l.days())
		b := backfills(t, n)[0]
		equal(t, "what is left", "5 of 7 from 2026-02-25, running false: no rates",
			fmt.Sprintf("%d of %d from %s, running %v: %s", len(b.Left), b.Total, b.Left[0], b.Running, b.Message))

		l.broken = "2026-02-27"
		n.Run("pay")
		equal(t, "the same trigger again", "25 26 27", l.days())

		l.broken = ""
		ticket, err := n.Tasks.Resume(t.Context(), b.ID, "admin")
		n.Must(err)
		n.Wait(ticket)
		equal(t, "the button", "27 28 01", l.days())
		equal(t, "backfills left", 0, len(backfills(t, n)))
		equal(t, "the guard afterwards", task.RanRecently, n.Run("pay").Reason)
		if _, err := n.Tasks.Resume(t.Context(), b.ID, "admin"); !errors.Is(err, task.ErrBackfillNotFound) {
			t.Errorf("resuming twice: %v", err)
		}
	})
}

func TestBackfillPassesOverDoneDaysAndReportsEach(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var l dateLog
		n.Define(task.Task{Name: "pay", OncePerDate: task.OnceSuccess, Action: &l})
		for _, date := range []string{monday, wednesday} {
			n.Request(task.Request{Task: "pay", Date: date})
		}
		var progress []string
		req := task.Request{Task: "pay", Trigger: task.Backfill, Date: monday, Through: wednesday}
		req.Progress = func(p task.Progress) {
			progress = append(progress, fmt.Sprint(p.Done, "/", p.Total, " ", p.Run.Date[8:], " ", p.Run.Status))
		}

		equal(t, "status", task.OK, n.Request(req).Status)

		equal(t, "progress", []string{"1/3 23 skipped", "2/3 24 ok", "3/3 25 skipped"}, progress)
		equal(t, "backfills left", 0, len(backfills(t, n)))
		equal(t, "again", task.AlreadyRan, n.Request(req).Reason)
		req.Force = true
		n.Request(req)
		equal(t, "days", "23 25 24 23 24 25", l.days())
	})
}

func TestDayThatIsRunByHandLeavesAStoppedBackfill(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		l := &dateLog{broken: sunday}
		n.Define(task.Task{Name: "pay", Dates: task.Yesterday, Action: l})
		n.Run("pay")
		equal(t, "left", []string{sunday}, backfills(t, n)[0].Left)

		l.broken = ""
		n.Request(task.Request{Task: "pay", Date: sunday})

		equal(t, "backfills left", 0, len(backfills(t, n)))
	})
}

func TestBackfillOfADeadNodeCanBeResumed(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, dying *runnertest.Node) {
		hangOnWednesday := action.Func(func(ctx context.Context, in action.Input) error {
			if in.Date == wednesday {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		dying.Define(task.Task{Name: "pay", Dates: task.PreviousWeek, Action: hangOnWednesday})
		_, ticket := dying.Start("pay")
		dbtest.Eventually(t, "Wednesday is running", func() bool {
			return dayStatus(t, dying, "pay", wednesday) == task.DayRunning
		})
		equal(t, "running", true, backfills(t, dying)[0].Running)
		var l dateLog
		other := runnertest.Open(t, dying.Address, task.Task{Name: "pay", Action: &l})

		other.After(time.Minute)

		equal(t, "running once its node is dead", false, backfills(t, other)[0].Running)
		equal(t, "Wednesday", task.DayFailed, dayStatus(t, other, "pay", wednesday))
		dying.After(time.Minute)
		dying.Wait(ticket)
		ticket, err := other.Tasks.Resume(t.Context(), backfills(t, other)[0].ID, "admin")
		other.Must(err)
		other.Wait(ticket)
		equal(t, "resumed", "25 26 27 28 01", l.days())
	})
}

func TestBadRangesAreRefused(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t), task.Task{Name: "pay", Action: runnertest.Nothing})
	for says, dates := range map[string][2]string{
		"before it starts": {sunday, monday},
		"at most 366 days": {"2025-02-28", sunday},
		"future":           {sunday, "2026-03-03"},
		"YYYY-MM-DD":       {"", sunday},
	} {
		_, err := n.Tasks.Run(t.Context(), task.Request{Task: "pay", Date: dates[0], Through: dates[1]})
		equal(t, "code", "invalid_date", task.ErrorCode(err))
		contains(t, "error", fmt.Sprint(err), says)
	}
}

func TestDateOfAnItemTaskIsDoneOnlyAfterAllItsRows(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		const today = "2026-03-02"
		s := newShop(t, n, task.Task{OncePerDate: task.OnceSuccess, MaxBatches: 49}, task.Items{Batch: 10}, numbers(1, 500)...)
		equal(t, "tried within max_batches", 490, len(s.run()))
		equal(t, "with rows left", task.DayUnfinished, dayStatus(t, n, "expire", today))

		s = newShop(t, n, task.Task{OncePerDate: task.OnceSuccess}, task.Items{Batch: 10}, numbers(1, 500)...)
		s.fail(errGateway, "7")
		s.fail(action.Permanent(errGateway), "8")
		equal(t, "tried with no limit", 500, len(s.run()))
		equal(t, "with a row waiting", task.DayUnfinished, dayStatus(t, n, "expire", today))

		s.After(24 * time.Hour)
		s.fail(nil, "7")
		_, tickets, err := s.Tasks.Retry(t.Context(), failure.Filter{State: failure.Waiting}, "admin")
		s.Must(err)
		equal(t, "the date of the retry", today, s.Wait(tickets[0]).Date)
		equal(t, "with only a rejected row left", task.DayDone, dayStatus(t, n, "expire", today))
	})
}

func TestDateIsNotDoneWhileItsActionHasMore(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t), task.Task{
		Name: "a", OncePerDate: task.OnceSuccess, MaxBatches: 2, Action: action.Command{Script: `echo '{"more":true}'`},
	})
	n.Run("a")
	equal(t, "the next run", true, n.Stored(n.Run("a").ID).Unfinished)
}

func TestStreakOfFailuresRingsOnceAndSoDoesItsEnd(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var err error
		n.Define(task.Task{Name: "a", AlertAfter: 2, Action: failWith(&err)})
		for _, err = range []error{errGateway, nil, errGateway, action.Skip("no"), errGateway, errGateway, nil, nil} {
			n.Run("a")
		}

		notifications, listErr := n.Bell.List(t.Context(), 0, 0, 10)
		n.Must(listErr)
		var got []string
		for _, note := range slices.Backward(notifications) {
			got = append(got, fmt.Sprint(note.Kind, " ", note.URL, " ", note.Text))
		}
		equal(t, "notifications", []string{
			"CRON_TASK_FAILED /runs/5 a failed 2 times in a row: gateway timed out",
			"CRON_TASK_RECOVERED /runs/7 a works again after 3 failed runs.",
		}, got)
	})
}

func TestDayWithAWaitingItemStaysListedAndKeepsItsRecord(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{OncePerDate: task.OnceSuccess, Dates: task.PreviousWeek}, task.Items{})
		s.fail(errGateway, monday)
		byDate, _ := n.Tasks.Get("expire")
		byDate.Items.Select = func(_ context.Context, sel task.Selection) iter.Seq2[task.Item, error] {
			return func(yield func(task.Item, error) bool) { yield(task.Item{ID: sel.Date}, nil) }
		}
		n.Define(byDate)

		for range 3 {
			s.Run("expire")
			s.After(7 * 24 * time.Hour)
		}

		equal(t, "days left", []string{monday}, backfills(t, n)[0].Left)
		s.fail(nil, monday)
		_, tickets, err := s.Tasks.Retry(t.Context(), failure.Filter{}, "admin")
		s.Must(err)
		equal(t, "retry", "1 done, 0 failed, 0 no longer in the queue", s.Wait(tickets[0]).Message)
		equal(t, "backfills after it", 0, len(backfills(t, n)))
	})
}

func TestDateIsNotDoneWhenAFailedItemCouldNotBeParked(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{OncePerDate: task.OnceSuccess}, task.Items{}, "1", "2")
		s.fail(errGateway, "1")
		s.Exec("DROP TABLE belfry_causes")
		equal(t, "unfinished", true, s.Run("expire").Unfinished)
	})
}

func TestDateWhoseEndIsRecordedLateDoesNotRunAgain(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		gate := make(runnertest.Gate)
		n.Define(task.Task{Name: "pay", OncePerDate: task.OnceSuccess, Action: gate})
		_, ticket := n.Start("pay")
		n.Exec("ALTER TABLE belfry_runs RENAME TO away")
		close(gate)
		n.Wait(ticket)
		n.Exec("ALTER TABLE away RENAME TO belfry_runs")

		equal(t, "before the upkeep", task.AlreadyRunning, n.Run("pay").Reason)
		n.After(time.Second)
		equal(t, "after it", task.AlreadyRan, n.Run("pay").Reason)
	})
}

func TestBackfillStoppedBetweenDaysPassesItsOwnGuard(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		cancelOnMonday := action.Func(func(ctx context.Context, in action.Input) error {
			if in.Date == monday {
				return n.Tasks.Cancel(context.WithoutCancel(ctx), in.RunID, "admin")
			}
			return nil
		})
		n.Define(task.Task{Name: "pay", Dates: task.PreviousWeek, AtMostOncePer: time.Hour, Action: cancelOnMonday})
		if _, err := n.Tasks.Run(t.Context(), task.Request{Task: "pay"}); err == nil {
			t.Fatal("the week went on after a cancel")
		}
		equal(t, "the last day of the same request again", sunday, n.Run("pay").Date)
	})
}

func TestARangeFromGoIsABackfillAndRunsAPausedTask(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t), task.Task{Name: "pay", Action: runnertest.Nothing, AtMostOncePer: time.Hour})
	n.Must(n.Tasks.SetPaused(t.Context(), "pay", true))

	run := n.Request(task.Request{Task: "pay", Date: "2020-01-01", Through: "2020-01-02"})

	if run.Status != task.OK || run.Trigger != task.Backfill {
		t.Errorf("the run is %s, by %s", run.Status, run.Trigger)
	}
	if days, err := n.Tasks.Calendar(t.Context(), "PAY", "2020-01-01", "2020-01-31"); len(days) != 2 {
		t.Errorf("the calendar has %v, %v", days, err)
	}
	if err := n.Tasks.ResetGuard(t.Context(), "pya"); !errors.Is(err, task.ErrUnknown) {
		t.Errorf("resetting the guard of no task gave %v", err)
	}
}

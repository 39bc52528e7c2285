package web

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// submitHidden sends the page's form with this action, as a press of its button does.
func (r reply) submitHidden(action string) reply {
	r.client.site.t.Helper()
	_, rest, found := strings.Cut(r.body, `action="`+action+`"`)
	if !found {
		r.client.site.t.Fatalf("%s: no form posts to %s", r.what, action)
	}
	inside, _, _ := strings.Cut(rest, "</form>")
	var fields []string
	for _, m := range hiddenField.FindAllStringSubmatch(inside, -1) {
		fields = append(fields, m[1], html.UnescapeString(m[2]))
	}
	return r.client.post(action, fields...)
}

func TestStopNamesTheBackfillAndNotOneOfItsDays(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(dated(succeed))
		ops := s.signedIn(auth.Operator)
		request := task.Request{Task: "pay", Date: "2026-02-01", Through: "2026-02-28"}
		days := make(chan struct{})
		request.Progress = func(p task.Progress) {
			if p.Done == 1 || p.Done == 3 {
				days <- struct{}{}
				<-days
			}
		}
		ticket, err := s.runner.Tasks.Start(t.Context(), request)
		must(t, err)
		<-days
		shown := ops.get("/tasks/pay")
		days <- struct{}{}
		<-days

		stopped := shown.submitHidden("/backfills/1/stop")

		close(days)
		_, _ = ticket.Wait(t.Context()) // its error says that it was stopped
		stopped.says("is being stopped", "stopped with 25 days left", "cancelled by operator")
		s.wantDates("02-01 02-02 02-03")
		s.wantAudit("operator", "backfill.stop", "pay", "left=25")
		shown.submitHidden("/backfills/1/stop").says("has already stopped")
	})
}

func TestDiscardAsksFirstAndChecksAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay, _ := failingOn("2026-02-07")
		s.define(dated(pay))
		ops := s.signedIn(auth.Operator)
		ops.post("/tasks/pay/run", "date", "2026-02-01", "through", "2026-02-28").says("22 days left")

		question := ops.get("/").submitHidden("/backfills/1/discard").
			says("Discard 22 days?", "<time>2026-02-07</time> to <time>2026-02-28</time>")
		ops.get("/").want(200, "22 days left")

		slow, _ := gated()
		s.define(dated(slow))
		ticket, err := s.runner.Tasks.Resume(t.Context(), 1, "vera")
		must(t, err)
		s.awaitStatus(task.Running)
		question.submitHidden("/backfills/1/discard").says("is running, so nothing was changed")
		ticket.Cancel("vera")
		_, err = ticket.Wait(t.Context())
		must(t, err)

		question.submitHidden("/backfills/1/discard").redirectsTo("/").says("discarded, with 22 days left")
		ops.get("/backfills/1/discard?back=/tasks").redirectsTo("/tasks")
	})
}

func TestADayThatHasHadItsOneAttemptIsNamed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const passedOver = "2026-02-14 is passed over: it has had its one attempt, is not done, and needs Force."
		failing, _ := failingOn("2026-02-14")
		pay := dated(failing)
		pay.OncePerDate = task.OnceAny
		s.define(pay)
		ops := s.signedIn(auth.Operator)
		ops.post("/tasks/pay/run", "date", "2026-02-12", "through", "2026-02-16").says("stopped at 2026-02-14", passedOver)

		page := ops.post("/backfills/1/resume").says("has reached its last day. " + passedOver)

		if tone := page.capture(`id="flash".*?data-tone="(\w+)"`); tone != "warning" {
			t.Errorf("the flash is %s, want a warning", tone)
		}
		ops.get("/notifications").want(200, "but 2026-02-14 is still not done").without("works again")
		ops.post("/tasks/pay/run", "date", "2026-02-13", "through", "2026-02-17").
			says("pay finished 1 day. It passed over 3 days that had already run. " + passedOver)
		ops.post("/tasks/pay/run", "date", "2026-02-13", "through", "2026-02-15").says("pay had no day to run. " + passedOver)
	})
}

func TestRunningADayBeforeItsTurnAsksFirst(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay := task.Task{Name: "pay", Action: succeed, OncePerDate: task.OnceSuccess}
		pay.Params = map[string]task.Param{"note": {Default: "none"}}
		s.define(pay)
		s.schedule(schedule.Task, "pay", "30 23 * * *")
		ops := s.signedIn(auth.Operator)

		question := ops.post("/tasks/pay/run", "date", "2026-03-03", "param.note", `"<b>`).
			want(200, "Run 2026-03-03 early?", "the run on Tue 3 Mar, 23:30 UTC will be skipped").without("<b>")
		s.wantDates("")

		question.submitHidden("/tasks/pay/run").says("pay finished")
		s.wantDates("03-03")
		s.wantAudit("operator", "task.run", `note="\"<b>"`)

		pay.Dates = task.Yesterday
		s.define(pay)
		ops.post("/tasks/pay/run", "date", "2026-02-27", "through", "2026-03-02").
			want(200, "Run 2026-03-02 early?", "the run on Tue 3 Mar, 23:30 UTC will be skipped")
		s.wantDates("03-03")
	})
}

func TestTheRunFormKeepsWhatWasTypedUnlessItRan(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	pay := dated(succeed)
	pay.Params = map[string]task.Param{"shop": {Default: "1", Pattern: regexp.MustCompile(`\d+`)}, "note": {Default: "none"}}
	s.define(pay)
	ops := s.signedIn(auth.Operator)

	ops.post("/tasks/pay/run", "month", "2025-12", "date", "2025-12-01", "through", "2025-12-24", "force", "1",
		"param.shop", `"><b>`, "param.note", "").
		want(200, "does not match", "December 2025", `name="date" value="2025-12-01"`, `name="through" value="2025-12-24"`,
			`name="param.shop" value=""><b>"`, `name="param.note" value=""`, `value="1" checked`, `data-refresh="0"`).
		without("<b>")
	s.wantDates("")

	typed := []string{"back", "/tasks/pay", "date", "2026-02-01", "param.shop", "7"}
	ops.post("/tasks/pay/run", typed...).says("pay finished", `name="param.shop" value="1"`)
	ops.post("/tasks/pay/run", typed...).
		want(200, "was skipped", "tick Force", `name="date" value="2026-02-01"`, `name="param.shop" value="7"`)
}

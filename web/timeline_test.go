package web

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/timeline"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

// taking succeeds after the site's clock has moved on.
func (s *site) taking(d *time.Duration) action.Action {
	return action.Func(func(context.Context, action.Input) error {
		s.advance(*d)
		return nil
	})
}

func (s *site) runAs(trigger task.Trigger, name string) task.Run {
	s.t.Helper()
	run, err := s.runner.Tasks.Run(s.t.Context(), task.Request{Task: name, Trigger: trigger})
	must(s.t, err)
	return run
}

func linkTo(run task.Run) string { return fmt.Sprintf(`href="/runs/%d"`, run.ID) }

func TestRunsAreFilteredByTimeDateAndTrigger(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "feed", Action: succeed})
		first := s.runAs(task.Cron, "feed")
		s.advance(24 * time.Hour)
		second := s.runAs(task.Manual, "feed")
		viewer, api := s.signedIn(auth.Viewer), s.withToken(apiSecret)
		between := first.StartedAt.Add(time.Hour).In(time.FixedZone("", 2*3600)).Format(time.RFC3339)

		// The + of between is not escaped, so it arrives as a space.
		for _, query := range []string{"trigger=CRON", "date=" + first.Date, "until=" + first.Date, "until=" + between} {
			viewer.get("/runs?"+query).want(200, linkTo(first), first.StartedAt.Format(time.TimeOnly)).without(linkTo(second))
			api.get("/api/v1/runs?"+query).want(200, `"id":1,`).without(`"id":2,`, "ignored")
		}
		for _, query := range []string{"since=12h", "since=" + second.Date, "since=" + between + "&task=feed&status=ok"} {
			viewer.get("/runs?"+query).want(200, linkTo(second)).without(linkTo(first))
		}
		viewer.get("/runs?trigger=cron").want(200, `href="/runs?status=error&trigger=cron"`)
		for query, says := range map[string]string{
			"date=2026-3-1": "date must be a day", "since=night": "since must be a day", "until=2026-02-30": "until must be a day",
			"trigger=moon": "trigger must be one of", "since=1h&until=2h": "since must not be later",
		} {
			api.get("/api/v1/runs?"+query).want(400, "invalid_param", says)
		}
	})
}

func TestTheTimelineShowsOverlapsAndRunsFromTheDayBefore(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, open := gated()
		s.define(task.Task{Name: "backup", Action: slow}, task.Task{Name: "feed", Action: s.taking(new(time.Minute))},
			task.Task{Name: "zbroken", Action: action.Command{Script: "exit 3"}}, task.Task{Name: "idle", Action: succeed})
		ticket, err := s.runner.Tasks.Start(t.Context(), task.Request{Task: "backup"})
		must(t, err)
		backup, err := ticket.Started(t.Context())
		must(t, err)
		s.advance(24 * time.Hour)
		feed, broken, skip := s.runAs(task.Cron, "feed"), s.runAs(task.Cron, "zbroken"), s.runAs(task.Cron, "backup")
		open()
		_, err = ticket.Wait(t.Context())
		must(t, err)
		viewer := s.signedIn(auth.Viewer)

		page := viewer.get("/timeline?date="+feed.Date).want(200, linkTo(backup), linkTo(feed), linkTo(broken), linkTo(skip),
			"2 tasks at once (backup, feed)", "4 tasks, 1 with trouble", "No runs", `href="/timeline?date=`+backup.Date)

		if strings.Index(page.body, "row-zbroken") > strings.Index(page.body, "row-backup") {
			t.Error("the task that failed is not first")
		}
		viewer.get("/timeline?date="+backup.Date).want(200, linkTo(backup)).without(linkTo(feed), "Overlaps")
		viewer.get("/timeline?q=FEED").want(200, linkTo(feed)).without(linkTo(backup))
		viewer.get("/timeline?page=9223372036854775807").want(200, "No tasks match")
		viewer.get("/timeline?date=yesterday").want(400, "must be a day")
	})
}

func TestATaskThatRunsAllTheTimeIsABandWithItsUnusualRunsOnIt(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	took := time.Hour
	s.define(task.Task{Name: "poll", Action: s.taking(&took)})
	long := s.runAs(task.Cron, "poll")
	took = time.Second
	var plain task.Run
	for range timeline.MaxRuns {
		plain = s.runAs(task.Cron, "poll")
	}
	s.define(task.Task{Name: "poll", Action: action.Command{Script: "exit 3"}})
	failed := s.runAs(task.Cron, "poll")
	hour := url.QueryEscape(plain.StartedAt.Truncate(time.Hour).Format(time.RFC3339))

	s.signedIn(auth.Viewer).get("/timeline").
		want(200, "1 failed, 101 OK", linkTo(long), linkTo(failed), `href="/runs?since=`+hour).without(linkTo(plain))
}

func TestARunSaysWhatItsCommandUsed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		fill := action.Command{Script: "dd if=/dev/zero of=/dev/null bs=33554432 count=1; sleep 0.5"}
		s.define(task.Task{Name: "func", Action: succeed}, task.Task{Name: "shell", Action: fill})
		s.runAs(task.Cron, "func")
		ran := s.runAs(task.Cron, "shell")
		api := s.withToken(apiSecret)

		api.get("/api/v1/runs/1").want(200, `"cpu_seconds":null,"max_rss_bytes":null`)
		stored := decode[task.Run](api.get("/api/v1/runs/2"))
		if stored.CPUSeconds == nil || *stored.CPUSeconds != *ran.CPUSeconds || *stored.MaxRSSBytes != *ran.MaxRSSBytes {
			t.Errorf("stored %+v, want the figures of %+v", stored, ran)
		}
		s.signedIn(auth.Viewer).get("/runs/2").want(200, "CPU time", "Peak memory")
	})
}

func TestManyTasksAreGroupedAndSearched(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	tasks := []task.Task{{Name: "backup", Description: "Copies the Orders", Action: succeed}}
	for i := range 60 {
		tasks = append(tasks, task.Task{Name: fmt.Sprintf("shop_%d.task%d", i%3, i), Action: action.Command{Script: "exit 3"}})
	}
	s.define(tasks...)
	s.runAs(task.Cron, "shop_2.task59")
	viewer := s.signedIn(auth.Viewer)

	viewer.get("/tasks").want(200, `id="group-shop_2"`, "20 tasks", "Failing: 1 task", "task-backup")
	viewer.get("/tasks?group=shop_1").want(200, "task-shop_1.task1", "20 of").without("task-shop_0", "shop_2.task59 failed")
	viewer.get("/tasks?q=orders+COPIES").want(200, "task-backup").without("task-shop_")
	viewer.get("/tasks?q=%3Cb%3E").want(200, "No tasks match").without("<b>")
	viewer.get("/timeline").want(200, "this page has 1 to 50", "row-shop_2.task59", `href="/timeline?page=2"`)
	viewer.get("/timeline?page=2").want(200, "this page has 51 to 61").without("row-shop_2.task59", "page=3")
}

func TestATaskSaysWhetherItIsGettingSlower(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		var took time.Duration
		s.define(task.Task{Name: "feed", Action: s.taking(&took)})
		for _, took = range []time.Duration{time.Second, 3 * time.Second} {
			s.advance(8 * 24 * time.Hour)
			for range 3 {
				s.runAs(task.Cron, "feed")
			}
		}
		viewer, api := s.signedIn(auth.Viewer), s.withToken(apiSecret)

		viewer.get("/tasks/feed").want(200, "Yes: the median was 3 s in the last 24 hours, against 1 s over 7 days ago.")
		api.get("/api/v1/tasks/feed/durations").want(200, `"median_seconds":3,"p95_seconds":3`, `"last_week":{"count":0`)
		api.get("/api/v1/job-types/nothing/durations").want(404)
	})
}

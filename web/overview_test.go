package web

import (
	"context"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

var (
	formAction  = regexp.MustCompile(`<form method="post" action="([^"]*)"`)
	hiddenField = regexp.MustCompile(`type="hidden" name="([^"]*)" value="([^"]*)"`)
	overviewTag = regexp.MustCompile(`</?(strong|span)[^>]*>`)
)

// sentences is the page without the markup inside a sentence.
func (r reply) sentences() reply {
	r.body = overviewTag.ReplaceAllString(r.body, "")
	return r
}

// pressBeside sends the form of the overview's entry that holds text.
func (c *client) pressBeside(text string) reply {
	c.site.t.Helper()
	for entry := range strings.SplitSeq(c.get("/").sentences().body, "<li") {
		if form := formAction.FindStringSubmatch(entry); form != nil && strings.Contains(entry, text) {
			var fields []string
			for _, m := range hiddenField.FindAllStringSubmatch(entry, -1) {
				fields = append(fields, m[1], html.UnescapeString(m[2]))
			}
			return c.post(form[1], fields...)
		}
	}
	c.site.t.Fatalf("the overview has no button beside %q", text)
	return reply{}
}

func (r reply) inOrder(texts ...string) {
	r.client.site.t.Helper()
	rest := r.body
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			r.client.site.t.Fatalf("%s: %q is missing or out of order\n%s", r.what, text, r.body)
		}
	}
}

func TestTheOverviewRetriesOneCause(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		shop := parkOrders(s)
		ops := s.signedIn(auth.Operator)
		s.defineJobs()
		ids := s.work(faulty("ERP down", "a"), faulty("ERP down", "b"), faulty(markup, "c"))
		ops.get("/").sentences().without("<img>", "<script>alert", "All is well").want(200,
			"3 items of expire are parked: gateway timed out", "2 items of expire are parked: no address <img>",
			"2 jobs of sync failed: ERP down", "1 job of sync failed: "+markup)
		s.signedIn(auth.Viewer).get("/").
			want(200, "gateway timed out", "Review").without(views.PathRetryParked, views.PathRetryJobs)

		shop.exec(`DELETE FROM orders WHERE id = '3'`)
		shop.exec(`UPDATE orders SET fault = '' WHERE fault LIKE 'gateway%'`)
		ops.pressBeside("gateway timed out").redirectsTo("/").says("expire finished", "See the run").without("gateway timed out")
		shop.wantParked(failure.Filter{}, 2)
		if got := shop.item("4").Attempts; got != 1 {
			t.Errorf("an item of the other cause has had %d attempts, want 1", got)
		}

		ops.pressBeside("ERP down").redirectsTo("/").says("Queued 2 jobs to start now", "2 jobs pending")
		s.wantJobs(job.Pending, ids[0], ids[1])
		s.wantJobs(job.Failed, ids[2])
	})
}

func TestTheOverviewPutsTheWorstFirst(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ctx := t.Context()
		ops := s.signedIn(auth.Operator)
		ops.get("/").want(200, "Belfry is ready", "Nothing is running", "Nothing is scheduled", "No run has ended")
		s.define(task.Task{Name: "feed", Action: succeed})
		s.defineJobs()
		ops.get("/").want(200, "All is well")

		ops.post("/tasks/feed/pause")
		ops.post("/job-types/mail/pause")
		now := s.node.DB.Now()
		must(t, s.node.DB.InsertLock(ctx, db.InsertLockParams{
			Name:       "cron.feed",
			Token:      "left",
			NodeID:     999,
			AcquiredAt: now,
			ExpiresAt:  now.Add(time.Hour),
		}))
		_, err := s.node.DB.InsertNode(ctx, db.InsertNodeParams{
			Name:      "web2",
			StartedAt: now,
			SeenAt:    now.Add(-2 * time.Hour),
			ExpiresAt: now.Add(time.Hour),
		})
		must(t, err)
		for fault := range strings.FieldsSeq("red green blue cyan pink grey") {
			s.work(faulty(fault, fault))
		}
		page := ops.get("/").sentences()
		page.inOrder("Node web2 has been silent for 2 h", "1 job of sync failed", "cron.feed has no live holder",
			"feed is paused", "mail is paused", "2 more failed jobs")
		if got := strings.Count(page.body, views.PathRetryJobs); got != 4 {
			t.Errorf("%d groups of failed jobs are shown, want 4", got)
		}

		ops.pressBeside("no live holder").redirectsTo("/").says("is released").without("no live holder")
		ops.pressBeside("feed is paused").redirectsTo("/").says("feed is no longer paused").without("feed is paused")
		ops.pressBeside("mail is paused").redirectsTo("/").says("mail is no longer paused").without("mail is paused")

		s.enqueue(job.Request{Type: "mail"})
		ops.get("/").without("has waited")
		s.advance(11 * time.Minute)
		ops.get("/").want(200, "The oldest job of mail has waited 11 min")
		must(t, s.runner.Jobs.Replace(ctx, nil))
		ops.get("/").sentences().want(200, "1 job of mail cannot start: no node has this type").without("has waited")
	})
}

func TestTheOverviewShowsWhatRunsAndWhatComes(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, open := gated()
		defer open()
		s.define(task.Task{Name: "slow", Action: slow}, task.Task{Name: "soon", Action: succeed})
		for name, text := range map[string]string{"slow": "0 3 1 1 *", "soon": "every 1h"} {
			spec, err := schedule.Parse(text)
			must(t, err)
			must(t, s.runner.Schedules.Define(t.Context(), schedule.Schedule{Kind: schedule.Task, Name: name, Spec: spec}))
		}
		ops := s.signedIn(auth.Operator)
		_, err := s.runner.Tasks.Start(t.Context(), task.Request{Task: "slow", Trigger: task.Manual})
		must(t, err)
		s.awaitStatus(task.Running)
		ops.get("/").
			inOrder("Running now", `href="`+views.RunPath(s.runs()[0].ID)+`"`, "Coming next", "next-task-soon", "next-task-slow")
		ops.post("/tasks/soon/pause")
		ops.get("/").want(200, "next-task-slow").without("next-task-soon")
	})
}

func TestChartsCountAndTimeTheRuns(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		runs := 0
		s.define(task.Task{Name: "feed", Action: action.Func(func(context.Context, action.Input) error {
			runs++
			s.advance(time.Duration(runs) * time.Second)
			if runs == 3 {
				return errors.New("disk full")
			}
			return nil
		})})
		ops := s.signedIn(auth.Operator)
		for range 3 {
			ops.post("/tasks/feed/run")
		}
		ops.get("/").sentences().
			want(200, "feed failed: disk full", "Runs in the last 24 hours: 1 failed, 2 OK", "/runs?status=error",
				"/runs?status=ok")
		page := ops.get("/tasks/feed").want(200, "the median took 2 s and the longest 3 s", `height="40"`, `height="80"`)
		for i, run := range s.runs() {
			page.want(200, fmt.Sprintf(`href="/runs/%d" aria-label="Run #%[1]d took %d s`, run.ID, 3-i))
		}
		s.advance(25 * time.Hour)
		s.signedIn(auth.Viewer).get("/").want(200, "No run has ended")
	})
}

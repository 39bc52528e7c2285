package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

const tickPath = "/cron/belfry/tick"

func (s *site) schedule(kind schedule.Kind, name, expr string) schedule.Spec {
	s.t.Helper()
	spec, err := schedule.Parse(expr)
	must(s.t, err)
	must(s.t, s.runner.Schedules.Define(s.t.Context(), schedule.Schedule{Kind: kind, Name: name, Spec: spec}))
	return spec
}

func TestSchedulesAreShownAndSwitched(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ops := s.signedIn(auth.Operator)
		api := s.withToken(apiSecret)
		cron := s.withToken(cronSecret)
		ops.get("/schedules").want(200, "No schedules yet")
		tokyo, err := time.LoadLocation("Asia/Tokyo")
		must(t, err)
		s.define(task.Task{Name: "feed", Action: succeed, Location: tokyo})
		words := s.schedule(schedule.Task, "feed", "every 10m").Words()

		ops.get("/tasks").want(200, words, "next <time", "in 10 min")
		ops.get("/tasks/feed").want(200, words, "Asia/Tokyo", "JST")
		s.advance(35 * time.Minute)
		ops.get("/schedules").want(200, words, "Missed")
		cron.get(tickPath).want(200, `"runs":1`)
		ops.get("/schedules").want(200, "2 missed", "/runs/1").without("Missed")

		ops.post("/schedules/task/feed/disable").says("is disabled", "Disabled")
		s.wantAudit("operator", "schedule.disable", "feed")
		s.advance(time.Hour)
		cron.get(tickPath).want(200, `"runs":0`)
		api.get("/api/v1/schedules").
			want(200, `"name":"feed"`, `"schedule":"every 10m"`, `"timezone":"Asia/Tokyo"`, `"enabled":false`)

		api.post("/api/v1/schedules/task/feed/enable").want(200)
		s.wantAudit("api", "schedule.enable", "feed")
		s.advance(10 * time.Minute)
		cron.get(tickPath).want(200, `"runs":1`)
		api.post("/api/v1/schedules/job/feed/disable").want(404, "not_found")
	})
}

func TestRunNowOfAJobSchedule(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.schedule(schedule.Job, "mail", "@daily")

		s.signedIn(auth.Operator).post("/schedules/job/mail/run").says("A job of mail is queued", "See job #1")

		s.wantJobs(job.Pending, 1)
		s.wantAudit("operator", "schedule.run", "mail")
	})
}

func TestTickWorksUpToItsLimit(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		mail := job.Request{Type: "mail"}
		cron := s.withToken(cronSecret)
		ids := s.enqueue(mail, mail, mail)

		cron.do(http.MethodHead, tickPath, "").want(200)
		cron.get(tickPath+"?limit=many").want(400, "limit")
		cron.get(tickPath+"?limit=2").want(200, `"status":"ok"`, `"jobs":2`)
		s.wantJobs(job.Pending, ids[2])
		cron.post(tickPath).want(200, `"jobs":1`)
		s.wantJobs(job.Completed, ids...)
	})
}

func TestTickOutlivesItsCaller(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, open := gated()
		must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "slow", Action: slow, Concurrency: 1}))
		s.enqueue(job.Request{Type: "slow"}, job.Request{Type: "slow"})
		await := func(status job.Status, want int) {
			dbtest.Eventually(t, "jobs are "+string(status), func() bool {
				n, err := s.runner.Jobs.Count(t.Context(), job.Filter{Status: status})
				return err == nil && n == want
			})
		}
		// A cancelled request context is how the server tells of a hang-up.
		ctx, hangUp := context.WithCancel(t.Context())
		answered := make(chan struct{})
		go func() {
			defer close(answered)
			s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, tickPath+withCronToken, nil))
		}()

		await(job.Processing, 1)
		hangUp()
		open()

		await(job.Completed, 2)
		<-answered
	})
}

func TestAPausedTaskHasNoNextTime(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "feed", Action: succeed})
	s.schedule(schedule.Task, "feed", "every 10m")
	ops := s.signedIn(auth.Operator)
	pages := []string{"/", "/schedules", "/tasks", "/tasks/feed"}
	for _, path := range pages {
		ops.get(path).want(200, "in 10 min")
	}

	ops.post("/tasks/feed/pause").want(303)

	for _, path := range pages {
		ops.get(path).want(200, "aused").without("in 10 min", "12:10")
	}
	s.advance(time.Hour)
	ops.get("/schedules").want(200, "Paused").without("Late")
}

func TestRunNowOfAJobScheduleSaysWhatBecameOfIt(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.defineJobs()
	s.schedule(schedule.Job, "mail", "@daily")
	must(t, s.runner.Jobs.SetPaused(t.Context(), "mail", true))
	ops := s.signedIn(auth.Operator)

	ops.post("/schedules/job/mail/run").says("A job of mail is queued. It waits until the type is resumed.")
	ops.post("/schedules/job/mail/run").says("No job was added", "See job #1").without("is queued")

	s.wantJobs(job.Pending, 1)
}

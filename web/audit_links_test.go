package web

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAnAuditEntryLinksOnlyToWhatStillExists(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.define(task.Task{Name: "feed", Action: succeed})
		_, err := s.runner.Tasks.Run(t.Context(), task.Request{Task: "feed", Trigger: task.Cron})
		must(t, err)
		s.enqueueMail(1)
		for _, change := range []audit.Change{
			{Who: "ann", Action: "run.cancel", Target: "1"},
			{Who: "ann", Action: "run.cancel", Target: "2"},
			{Who: "ann", Action: "task.pause", Target: "feed"},
			{Who: "ann", Action: "task.pause", Target: "removed"},
			{Who: "ann", Action: "job.cancel", Details: audit.Details{Records: &audit.Records{First: []audit.Record{{ID: 1}}}}},
			{Who: "ann", Action: "job.cancel", Details: audit.Details{Records: &audit.Records{First: []audit.Record{{ID: 2}}}}},
		} {
			must(t, s.audit.Add(t.Context(), change))
		}
		ops := s.signedIn(auth.Operator)

		ops.get("/audit").
			want(200, `href="/runs/1"`, `href="/jobs/1"`, `href="/tasks/feed"`, ">run #2<", ">job #2<", ">removed<").
			without(`"/runs/2"`, `"/jobs/2"`, `"/tasks/removed"`)
		ops.get("/audit/6").want(200, ">job #2<").without(`"/jobs/2"`)
	})
}

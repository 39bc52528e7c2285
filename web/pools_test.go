package web

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestPoolsShowInThePagesTheAPIAndTheMetrics(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		broken, err := pool.New(pool.Options{Name: "app", Script: "echo '<i>no database' >&2; exit 1"})
		must(t, err)
		s.define(task.Task{Name: "feed", Action: broken})
		_, err = s.runner.Tasks.Run(t.Context(), task.Request{Task: "feed", Trigger: task.Cron})
		must(t, err)

		now := s.node.DB.Now()
		other, err := s.node.DB.InsertNode(t.Context(), db.InsertNodeParams{
			Name: "web2:7", Role: "serve", StartedAt: now, SeenAt: now, ExpiresAt: now.Add(time.Hour),
		})
		must(t, err)
		must(t, s.node.DB.SavePoolReport(t.Context(), db.SavePoolReportParams{
			Pool: "mailer", NodeID: other, NodeName: "web2:7", Size: 4, SeenAt: now,
			Workers: `[{"pid":4711,"state":"busy","call":{"task":"mail","job_id":9},"calls":1234,"memory_bytes":31457280,` +
				`"started_at":"` + now.Add(-5*time.Minute).Format(time.RFC3339) + `"}]`,
		}))

		viewer := s.signedIn(auth.Viewer)
		viewer.get("/").want(200, "Pool app cannot start its workers", "<i>no database").without("<i>", "Pool mailer")
		viewer.get("/nodes").without("<i>").
			want(200, "<i>no database", "Pool mailer on web2:7", "4711", "Job 9 of mail", "1,234", "5 min", "30 MiB")
		api := s.withToken(apiSecret)
		api.get("/api/v1/pools?limit=1").want(200, `"name":"app"`, "no database").without("mailer", `"down_since":null`)
		if all := walk[pool.Report](api, "/api/v1/pools?"); len(all) != 2 || all[1].Workers[0].Work.JobID != 9 {
			t.Errorf("the pools are %+v", all)
		}
		api.get("/metrics").want(200, `belfry_pool_down{pool="app"} 1`, `belfry_pool_down{pool="mailer"} 0`,
			`belfry_pool_workers{pool="mailer",state="busy"} 1`, `belfry_pool_memory_bytes{pool="mailer"} 3.145728e+07`)
	})
}

package web

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestNodesShowWhoIsAliveAndWhatTheyRun(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, open := gated()
		defer open()
		s.define(task.Task{Name: "feed", Action: slow})
		s.moment = time.Millisecond
		s.signedIn(auth.Operator).post("/tasks/feed/run").want(303)
		s.awaitStatus(task.Running)
		must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: slow}))
		_, err := s.runner.Jobs.Enqueue(t.Context(), job.Request{Type: "mail"}, job.Request{Type: "mail"})
		must(t, err)
		var worker sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		worker.Go(func() { s.runner.Jobs.Serve(ctx) })
		t.Cleanup(worker.Wait)
		defer stop()
		dbtest.Eventually(t, "both jobs are processing", func() bool {
			n, err := s.runner.Jobs.Count(ctx, job.Filter{Status: job.Processing})
			return err == nil && n == 2
		})
		now := s.node.DB.Now()
		// It has this node's name, but came after the run began.
		_, err = s.node.DB.InsertNode(t.Context(), db.InsertNodeParams{
			Name: s.node.Name, Role: "worker", Version: "<i>1.2",
			StartedAt: now.Add(time.Second), SeenAt: now.Add(-40 * time.Minute), ExpiresAt: now.Add(20 * time.Minute),
		})
		must(t, err)

		page := s.signedIn(auth.Viewer).get("/nodes").want(200, "last heard from 40 min ago", "dead in 20 min").without("<i>")
		rows := strings.Split(page.body, `id="node-`)[1:]
		if len(rows) != 2 {
			t.Fatalf("%d nodes, want 2", len(rows))
		}
		for i, want := range [][]string{
			{"Serves this page", "Alive", "feed #1", "2 jobs of mail"}, {"Silent", "Idle", "worker", "<i>1.2"},
		} {
			page.body = rows[i]
			page.want(200, want...)
		}
	})
}

func TestWorkOnANodeThatFellSilentHasAWarning(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		s.define(task.Task{Name: "feed", Action: succeed})
		viewer := s.signedIn(auth.Viewer)
		now := s.node.DB.Now()
		// These rows are what kill -9 leaves of a node in the middle of a run.
		id, err := s.node.DB.InsertNode(t.Context(), db.InsertNodeParams{
			Name: "web2:7", Role: "serve", StartedAt: now, SeenAt: now, ExpiresAt: now.Add(time.Minute),
		})
		must(t, err)
		_, err = s.node.DB.InsertRun(t.Context(), db.InsertRunParams{
			Task: "feed", TriggerKind: "cron", NodeID: id, NodeName: "web2:7", StartedAt: now, Status: "running",
		})
		must(t, err)
		viewer.get("/").want(200, "on web2:7").without("may have stopped")
		must(t, s.node.DB.InsertLock(t.Context(), db.InsertLockParams{
			Name: "cron.feed", Task: "feed", NodeID: id, NodeName: "web2:7", AcquiredAt: now, ExpiresAt: now.Add(time.Hour),
		}))
		viewer.get("/").want(200, "It may have stopped: web2:7 has lost a lock")

		s.advance(11 * time.Second)
		for _, path := range []string{"/", "/tasks", "/tasks/feed", "/runs", "/runs/1", "/jobs", "/locks"} {
			viewer.get(path).want(200, "web2:7 was last heard from 11 s ago", "may have stopped")
		}

		s.advance(time.Minute)
		must(t, s.runner.Upkeep(t.Context()))
		s.advance(3 * time.Hour)
		viewer.get("/nodes").want(200, "web2:7", "Dead", "Declared dead 3 h ago")
		viewer.get("/runs/1").want(200, "interrupted").without("may have stopped")
	})
}

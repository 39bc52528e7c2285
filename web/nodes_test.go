package web

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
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
		now := s.node.DB.Now()
		// It has this node's name, but came after the run began.
		_, err := s.node.DB.InsertNode(t.Context(), db.InsertNodeParams{
			Name: s.node.Name, Role: "worker", Version: "<i>1.2",
			StartedAt: now.Add(time.Second), SeenAt: now.Add(-40 * time.Minute), ExpiresAt: now.Add(20 * time.Minute),
		})
		must(t, err)

		page := s.signedIn(auth.Viewer).get("/nodes").want(200, "last heard from 40 min ago", "dead in 20 min").without("<i>")
		rows := strings.Split(page.body, `id="node-`)[1:]
		if len(rows) != 2 {
			t.Fatalf("%d nodes, want 2", len(rows))
		}
		for i, want := range [][]string{{"Serves this page", "Alive", "feed #1"}, {"Silent", "Idle", "worker", "<i>1.2"}} {
			page.body = rows[i]
			page.want(200, want...)
		}
	})
}

package e2e

import (
	"context"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestACarriedTriggerSurvivesAKillAndRunsOnce(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		serveAs := func(host, labels string) *node {
			cmd := s.command(context.Background(), "serve")
			cmd.Env = append(cmd.Env, "HOST="+host, "BELFRY_LABELS="+labels)
			return s.serveCommand(cmd)
		}
		s.configure("")
		front := serveAs("front", "front")
		s.configure(`tasks: {feed: {command: 'echo "$HOST" >> ran', runs_on: web1}}`)
		s.belfry("tick").want(t, 0)
		front.trigger("feed").want(t, 200, "skipped waiting_for_node")
		front.kill()

		first, second := serveAs("web1", "gpu, Web1"), serveAs("web1", "web1")
		dbtest.Eventually(t, "the stored trigger to run", func() bool { return len(s.lines("ran")) > 0 })
		first.stop()
		s.belfry("forget", "feed").want(t, 1, "still defined")
		second.stop()
		wantSet(t, "the hosts that ran it", s.lines("ran"), "web1")

		s.belfry("forget", "feed").want(t, 0, "feed is retired")
		s.belfry("forget", "feed").want(t, 2, "no such task")
	})
}

func TestCommandsKnowTheWorkOfAnotherFile(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.write("other.yaml", `
timezone: UTC
tasks: {payout: {command: 'true', schedule: '17 3 29 2 *'}}
jobs: {invoice: {command: 'true'}}`)
		s.belfry("enqueue", "invoice", "-c", "other.yaml").want(t, 0)
		s.belfry("tick", "-c", "other.yaml").want(t, 0)
		s.configure("")

		s.belfry("runs", "payout").want(t, 0)
		s.belfry("status", "--json").want(t, 0, "-02-29T03:17:00Z")
		s.belfry("pause", "invoice").want(t, 0, "The job type invoice is paused")
	})
}

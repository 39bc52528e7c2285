package e2e

import (
	"testing"
)

const feedTasks = `
tasks:
  feed.generate: {lock: feeds, command: sh feed.sh}
  feed.upload: {lock: feeds, command: echo uploaded}
`

func TestRunNowSaysThatCronHasTheLock(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(feedTasks)
		gate := s.newGate("feed")
		n := s.serve()
		b := n.signIn()
		b.visit("/tasks/feed.generate")

		cron := n.triggerAside("feed.generate")
		id := gate.awaitRun(1)
		b.press("Run now")
		b.told("feed.generate", "cron")

		b.visit("/tasks/feed.upload")
		b.press("Run now")
		b.told("feed.generate", "cron")

		b.visit("/locks")
		b.see("feeds", "feed.generate", "feed.upload", "cron")

		gate.open()
		(<-cron).want(t, 200, "ok")
		wantSet(t, "runs of the command", gate.arrivals(), id)
		n.awaitEnd(id)
		n.trigger("feed.upload").want(t, 200, "ok")
	})
}

func TestCronIsSkippedWhileRunNowHasTheLock(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(feedTasks)
		gate := s.newGate("feed")
		dashboard, other := s.serve(), s.serve()
		b := dashboard.signIn()

		b.visit("/tasks/feed.generate")
		b.press("Run now")
		id := gate.awaitRun(1)

		for _, n := range []*node{dashboard, other} {
			skipped := n.trigger("feed.generate").want(t, 200, "skipped already_running")
			b.visit("/runs/" + skipped.RunID.String())
			b.see("Skipped", "admin")
		}
		s.belfry("run", "feed.upload").want(t, 0, "already_running")

		gate.open()
		if r := other.awaitEnd(id); r.Status != "ok" || r.Trigger != "manual" {
			t.Errorf("the button's run is %+v, want ok and manual", r)
		}
		next := other.trigger("feed.generate").want(t, 200, "ok")
		wantSet(t, "runs of the command", gate.arrivals(), id, next.RunID.String())
	})
}

func TestOneOfFortySimultaneousTriggersRuns(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		const triggers = 40
		s.configure(feedTasks)
		gate := s.newGate("feed")
		nodes := []*node{s.serve(), s.serve()}

		start := make(chan struct{})
		answers := make(chan answer, triggers)
		for i := range triggers {
			go func() {
				<-start
				answers <- nodes[i%len(nodes)].trigger("feed.generate")
			}()
		}
		close(start)

		// The winner is held until all the others have been answered.
		for range triggers - 1 {
			(<-answers).want(t, 200, "skipped already_running")
		}
		gate.open()
		winner := (<-answers).want(t, 200, "ok")

		wantSet(t, "runs of the command", gate.arrivals(), winner.RunID.String())
		skips := 0
		for _, r := range list[run](nodes[0], "/runs?status=skipped&limit=1000") {
			skips += r.Count
		}
		if skips != triggers-1 {
			t.Errorf("the history counts %d skips, want %d", skips, triggers-1)
		}
	})
}

package e2e

import "testing"

func TestADateStaysDoneThroughACopyAndARename(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure("tasks:\n  pay: {command: 'true', once_per_date: success}")
		s.belfry("run", "pay", "--date", "2026-03-02").want(t, 0)
		to := "sqlite:" + s.path("moved.db")

		s.belfry("copy").want(t, 2, "--to")
		s.belfry("copy", "--to", to).want(t, 0, "Copied and verified", "100%")
		s.belfry("copy", "--to", to).want(t, 1, "is not empty")

		s.setenv("BELFRY_DATABASE", to)
		s.configure("tasks:\n  payout: {command: 'true', once_per_date: success}")
		s.belfry("check").want(t, 0, "renamed_from: pay")
		s.configure("tasks:\n  payout: {command: 'true', renamed_from: pay}\n  pay: {command: 'true'}")
		s.belfry("check").want(t, 1, "belfry.yaml:", "pay, which is still defined")
		s.configure("tasks:\n  payout: {command: 'true', once_per_date: success, renamed_from: pay}")
		s.belfry("run", "payout", "--date", "2026-03-02").want(t, 0, "already_ran")
	})
}

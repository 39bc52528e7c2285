package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestEveryJobOfAnActionIsInTheAuditLog(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.enqueueMail(170)
		ops := s.signedIn(auth.Operator)
		var ticked, names []string
		for id := 170; id > 120; id-- {
			ticked = append(ticked, "id", fmt.Sprint(id))
			names = append(names, fmt.Sprint("#", id))
		}

		ops.post("/jobs/cancel", ticked...).says("Cancel 50 jobs?").confirm().says("Cancelled 50 jobs")
		ops.get("/audit?target=%23121").want(200, "jobs "+strings.Join(names, ", ")+"<").without("See which")

		ops.post("/jobs/cancel", "all", "1", "status", string(job.Pending), "confirm", "1").says("Cancelled 120 jobs")
		found := ops.get("/audit?target=120").want(200, "all pending jobs", "120 jobs").without("50 jobs")
		first := ops.get(found.capture(`href="([^"]+)">See which`)).want(200, ">job #1<", ">job #50<").without(">job #51<")
		ops.get(first.capture(`rel="next" href="([^"]+)"`)).want(200, ">job #51<", ">job #100<")
		ops.get("/audit?target=171").want(200, "No entries match")
		ops.get("/audit/999").want(404)
	})
}

func TestTheAuditFilterIgnoresLetterCase(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		must(t, s.audit.Add(t.Context(), audit.Change{Who: "admin", Action: "user.add", Target: "věra"}))
		must(t, s.audit.Add(t.Context(), audit.Change{Who: "věra", Action: "lock.release", Target: "Cron.Feed"}))
		ops := s.signedIn(auth.Operator)

		ops.get("/audit?target=V%C4%9ARA").want(200, "Added the user").without("Released the lock")
		ops.get("/audit?who=V%C4%9Bra").want(200, "Released the lock").without("Added the user")
		ops.get("/audit?target=cron.feed").want(200, "Released the lock")
	})
}

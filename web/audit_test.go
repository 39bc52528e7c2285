package web

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestEntriesOfTheFirstReleaseReadAsWords(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ops := s.signedIn(auth.Operator)
		// An entry links only to what exists.
		s.define(task.Task{Name: "feed", Action: succeed})
		must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "mail", Action: succeed}))
		for range 7 {
			_, err := s.runner.Tasks.Run(t.Context(), task.Request{Task: "feed"})
			must(t, err)
			_, err = s.runner.Jobs.Enqueue(t.Context(), job.Request{Type: "mail"})
			must(t, err)
		}
		for _, tc := range []struct{ action, target, want string }{
			{"task.pause", "feed", `Paused <a href="/tasks/feed">feed</a>`},
			{"run.cancel", "7", `Cancelled <a href="/runs/7">run #7</a>`},
			{"job.retry", "jobs [7]", `<a href="/jobs/7">job #7</a>`},
			{"job.cancel", "jobs [7 8]", "jobs #7, #8"},
			{"job.cancel", "jobs [22901 229", "jobs [22901 229"},
			{
				"job.retry", `type="mail" status="failed" cause="" search="<i>\""`,
				`"/jobs?type=mail">all failed jobs of mail matching “<i>"”`,
			},
			{"parked.retry", `queue="" state="" cause="9f" search=""`, `"/parked">all parked items with one cause<`},
			{"parked.clear", `orders item "a&b"`, `"/parked?q=a%26b&queue=orders">item a&b of orders`},
			{"from.the_future", "<i>", "from.the_future"},
		} {
			_, err := s.node.DB.InsertAuditEntry(t.Context(), db.InsertAuditEntryParams{
				Who: "<i>", Action: tc.action, Target: tc.target, Detail: "<i>", CreatedAt: s.node.DB.Now(),
			})
			must(t, err)
			ops.get("/audit").want(200, tc.want).without("<i>")
		}
	})
}

func TestTheAuditLogIsFilteredAndPaged(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ops := s.signedIn(auth.Operator)
		for i := range 2 * (pageSize + 4) {
			action := []string{"task.pause", "task.run"}[i/2%2]
			who := []string{"api", "night"}[i%2]
			must(t, s.audit.Add(t.Context(), audit.Change{Who: who, Action: action, Target: fmt.Sprint("feed", i%3)}))
		}
		older := regexp.MustCompile(`rel="next" href="([^"]+)"`)
		for query, want := range map[string]int{
			"": 109, "who=api": 54, "action=task.run": 54, "target=feed0": 36, "target=feed": 0,
			"who=api&action=task.run": 27, "who=api&target=feed0": 18, "who=api&action=task.run&target=feed0": 9,
		} {
			got := 0
			for path := "/audit?" + query; path != ""; {
				body := ops.get(path).want(200).body
				got += strings.Count(body, `id="entry-`)
				path = ""
				if match := older.FindStringSubmatch(body); match != nil {
					path = html.UnescapeString(match[1])
				}
			}
			if got != want {
				t.Errorf("%q lists %d entries, want %d", query, got, want)
			}
		}
		ops.get("/audit?after=x").want(400, "must be an id")
	})
}

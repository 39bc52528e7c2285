package web

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

func newJobSite(t *testing.T) (*site, *client) {
	s := newSite(t, dbtest.SQLite(t), Options{})
	s.defineJobs()
	return s, s.signedIn(auth.Operator)
}

func (r reply) nextPage() string {
	return html.UnescapeString(regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(r.body)[1])
}

func TestAnUrgentJobDueTomorrowIsListedAfterThoseDueNow(t *testing.T) {
	s, ops := newJobSite(t)
	urgent := s.enqueue(job.Request{Type: "mail", Priority: new(7), Delay: 24 * time.Hour})[0]
	var due []int64
	for range pageSize {
		due = append(due, s.enqueue(job.Request{Type: "mail"})...)
	}

	first := ops.get("/jobs?status=pending").want(200, "Priority", rowOf(due[pageSize-1])).without(rowOf(urgent))

	ops.get(first.nextPage()).want(200, rowOf(urgent), `data-label="priority">7<`).without(rowOf(due[0]))
}

func TestAPayloadIsShownAndFoundUnescaped(t *testing.T) {
	s, ops := newJobSite(t)
	ids := s.enqueue(
		job.Request{Type: "mail", Payload: []byte(`{"order":1016,"name":"Nov\u00e1k"}`)},
		job.Request{Type: "mail", Payload: []byte(`{"order":1017,"name":"Novak"}`)})

	ops.get(views.JobPath(ids[0])).want(200, "Novák")
	for _, search := range []string{`"order": 1016`, "novák"} {
		ops.get(views.JobsPath(job.Filter{Search: search}, 0)).want(200, rowOf(ids[0]), "Novák").without(rowOf(ids[1]))
	}
}

func TestPickingAnotherTypeDropsTheChosenCause(t *testing.T) {
	s, ops := newJobSite(t)
	feed := job.Type{Name: "feed", Action: action.Command{Script: "echo no feed >&2; exit 65"}}
	must(t, s.runner.Jobs.Define(t.Context(), feed))
	failed, err := s.runner.Jobs.Get(t.Context(), s.work(faulty("ERP down", ""), job.Request{Type: "feed"})[0])
	must(t, err)
	form := "/jobs?status=failed&cause=" + failed.Cause + "&cause_type=sync&type="

	ops.get(form+"sync").want(200, "Showing only errors like", `name="cause_type" value="sync"`)
	ops.get(form + "feed").redirectsTo("/jobs?status=failed&type=feed")
	ops.get("/jobs?status=failed&type=feed").want(200, "Failed, by cause", "no feed").without("ERP down")
}

func TestTheJobsPageShowsABoundedNumberOfCauses(t *testing.T) {
	s, ops := newJobSite(t)
	var reqs []job.Request
	for i := range views.MaxJobCauses + 10 {
		reqs = append(reqs, faulty(fmt.Sprintf("%c%cfault", 'a'+i/26, 'a'+i%26), ""))
	}
	s.work(reqs...)

	page := ops.get("/jobs?status=failed").want(200, "Only the 50 largest causes")

	if got := strings.Count(page.body, `id="cause-`); got != views.MaxJobCauses {
		t.Errorf("the page has %d causes, want %d", got, views.MaxJobCauses)
	}
}

func TestEachAttemptNamesItsNode(t *testing.T) {
	s, ops := newJobSite(t)
	for _, id := range s.work(faulty("ERP down", ""), job.Request{Type: "mail"}) {
		ops.get(views.JobPath(id)).want(200, " on "+node.Of(s.runner).Name)
	}
}

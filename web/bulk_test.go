package web

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

// park parks items in a queue that no task has, each with the error "timed out".
func (s *site) park(itemIDs ...string) {
	s.t.Helper()
	pass, err := s.runner.Failures.Begin(s.t.Context(), "orders", failure.Policy{}, failure.Origin{})
	must(s.t, err)
	for _, id := range itemIDs {
		must(s.t, pass.Record(s.t.Context(), id, action.Outcome{Status: action.Failed, Message: "timed out"}))
	}
}

func (s *site) enqueueMail(n int) {
	s.t.Helper()
	requests := make([]job.Request, n)
	for i := range requests {
		requests[i].Type = "mail"
	}
	s.enqueue(requests...)
}

func (r reply) capture(pattern string) string {
	r.client.site.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.client.site.t.Fatalf("%s: the body lacks %s", r.what, pattern)
	}
	return strings.ReplaceAll(match[1], "&amp;", "&")
}

func (r reply) eventuallySays(text string) reply {
	r.client.site.t.Helper()
	dbtest.Eventually(r.client.site.t, text, func() bool { return strings.Contains(r.says().body, text) })
	return r.says()
}

// confirm presses the button of a question.
func (r reply) confirm() reply {
	r.client.site.t.Helper()
	path := r.capture(`action="(/(?:jobs|parked)/\w+)"`)
	return r.client.post(path, "bulk", r.capture(`name="bulk" value="(\d+)"`))
}

func (s *site) beginShutdown() {
	stopped := make(chan struct{})
	close(stopped)
	s.stopping = stopped
}

func TestEveryNodeShowsALongActionAndOneWithoutServeFinishesIt(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		other := newSite(t, address, tokens)
		s.defineJobs()
		s.enqueueMail(450)
		s.beginShutdown()
		s.moment = time.Minute
		ops := s.signedIn(auth.Operator)
		reader := other.signedIn(auth.Viewer)

		answer := ops.post("/jobs/cancel", "all", "1").says("Cancel 450 jobs?").confirm()
		path := answer.header.Get("Location")
		answer.says("Cancelling 450 jobs", "200 of 450 done", `http-equiv="refresh"`)
		s.wantAudit("operator", "job.cancel", "200 jobs so far")
		reader.get("/jobs").want(200, "200 of 450 done", "Started by operator", "Follow it")
		reader.get(path).want(200, "200 of 450 done")

		answer.eventuallySays("Cancelled 450 jobs.").without("http-equiv")
		reader.get(path).want(200, "Cancelled 450 jobs.")
		ops.get("/jobs").without("Follow it")
		s.wantAudit("operator", "job.cancel", "450 jobs")
		reader.get("/jobs?bulk=999").says("no report of this action")
		reader.get("/jobs?bulk=nonsense").want(404)
	})
}

func TestLongActionsOnParkedItems(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ids := make([]string, 501)
		for i := range ids {
			ids[i] = fmt.Sprint(i)
		}
		s.park(ids...)
		s.moment = 0
		ops := s.signedIn(auth.Operator)

		for _, step := range []struct{ path, state, title, report string }{
			{"/parked/dismiss", "", "Dismissing 501 items", "Dismissed 501 items"},
			{"/parked/retry", "dismissed", "Preparing to retry 501 items", "Made 501 items due"},
			{"/parked/clear", "", "Clearing 501 items", "Cleared 501 items"},
		} {
			ops.post(step.path, "all", "1", "state", step.state, "confirm", "1").eventuallySays(step.report).want(200, step.title)
		}
		ops.get("/parked").want(200, "Nothing is parked")
	})
}

func TestANewHandlerFinishesWhatAShutdownLeft(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		s.defineJobs()
		s.enqueueMail(450)
		s.beginShutdown()
		s.moment = time.Minute
		answer := s.signedIn(auth.Operator).post("/jobs/cancel", "all", "1", "confirm", "1")
		answer.says("200 of 450 done")

		newSite(t, address, tokens)

		answer.eventuallySays("Cancelled 450 jobs.")
	})
}

func TestARetryRunShowsHowFarItIs(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		held, open := gated()
		expire, _ := s.runner.Tasks.Get("expire")
		expire.Action = action.Func(func(ctx context.Context, in action.Input) error {
			if in.ItemID == "3" {
				held.Do(ctx, in)
			}
			return nil
		})
		expire.Items.Batch = 2
		s.define(expire)
		_, tickets, err := s.runner.Tasks.Retry(t.Context(), failure.Filter{}, "operator")
		must(t, err)
		run, err := tickets[0].Started(t.Context())
		must(t, err)
		reader, path := s.signedIn(auth.Viewer), views.RunPath(run.ID)

		dbtest.Eventually(t, "two are tried", func() bool { return strings.Contains(reader.get(path).body, "2 of 5 tried") })
		open()
		_, err = tickets[0].Wait(t.Context())
		must(t, err)
		reader.get(path).want(200, "5 done").without("<progress")
	})
}

const further = `href="([^"]*)">Search further back`

func TestASearchOfItemsIsBoundedAndActsOnWhatItCounted(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.park("a-1", "a-2", "a-3", "a-4", "a-1x")
		s.lists.SearchDepth = 2
		ops := s.signedIn(auth.Operator)

		ops.get("/parked?q=a-1").want(200, ">a-1<", ">a-1x<")
		first := ops.get("/parked?q=timed").want(200, "stopped after the newest 2 items", ">a-4<").without(">a-3<")
		second := ops.get(first.capture(further)).want(200, ">a-3<", ">a-2<").without(">a-4<", ">a-1<")
		ops.get(second.capture(further)).want(200, ">a-1<", "Start again").without("Search further back")
		ops.post("/parked/dismiss", "all", "1", "q", "nothing like it").says("no such item")

		question := ops.post("/parked/clear", "all", "1", "q", "timed").says("Clear 2 items?")
		s.park("b-1", "b-2")
		question.confirm().says("Cleared 2 items")
		from := second.capture(`name="from" value="(.*?)"`)
		ops.post("/parked/clear", "all", "1", "q", "timed", "from", from, "confirm", "1").says("Cleared 2 items")
		ops.get("/parked").want(200, "3 items", ">b-1<", ">b-2<", ">a-1<")
	})
}

func TestASearchOfJobsIsBoundedAndActsOnWhatItCounted(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ids := s.work(faulty("refused", "oldest"), faulty("refused", ""), faulty("refused", ""), faulty("refused", ""))
		s.lists.SearchDepth = 2
		ops, reader := s.signedIn(auth.Operator), s.signedIn(auth.Viewer)

		ops.get("/jobs?q=oldest").want(200, rowOf(ids[0]))
		reader.get("/jobs?q=oldest").want(200, "No jobs match")
		reader.get("/jobs?q="+url.QueryEscape(fmt.Sprint("#", ids[0]))).want(200, rowOf(ids[0]))
		first := reader.get("/jobs?q=Refused").want(200, rowOf(ids[2]), "stopped after the newest 2 jobs").without(rowOf(ids[1]))
		reader.get(first.capture(further)).want(200, rowOf(ids[0]), rowOf(ids[1])).without("Search further back")
		ops.post("/jobs/retry", "all", "1", "status", "failed", "q", "nothing like it").says("Nothing was changed")

		question := ops.post("/jobs/cancel", "all", "1", "q", "refused").says("Cancel 2 jobs?")
		late := s.work(faulty("refused", ""))[0]
		question.confirm().says("Cancelled 2 jobs")
		s.wantJobs(job.Failed, ids[0], ids[1], late)
	})
}

func TestASearchThroughTheAPIIsBoundedAndItsCursorFindsEverything(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		var reqs []job.Request
		for _, key := range []string{"a", "ab", "x1", "x2", "x3", "x4", "x5", "x6", "ac", "ad", "ae"} {
			s.park("#" + key)
			reqs = append(reqs, job.Request{Type: "mail", UniqueKey: "#" + key})
		}
		_, err := s.runner.Jobs.Enqueue(t.Context(), reqs...)
		must(t, err)
		s.lists.SearchDepth = 3
		type row struct {
			Item string `json:"item_id"`
			Key  string `json:"unique_key"`
		}
		for path, want := range map[string]string{
			"/parked?":              "#ae#ad|#ac||#ab#a|",
			"/jobs?":                "#ae#ad|#ac||#ab#a|",
			"/jobs?status=pending&": "#a#ab||#ac|#ad#ae|",
		} {
			var got strings.Builder
			for after := new(""); after != nil; got.WriteString("|") {
				answer := s.withToken(apiSecret).get("/api/v1" + path + "q=%23a&limit=2&after=" + *after)
				page := decode[list[row]](answer.want(200))
				for _, found := range page.Items {
					got.WriteString(found.Item + found.Key)
				}
				after = page.Next
			}
			if got.String() != want {
				t.Errorf("the pages of %s are %s, want %s", path, got.String(), want)
			}
		}
	})
}

func TestFailedJobsCanBePutAway(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ids := s.work(faulty("order 1 timed out", ""), faulty("order 2 timed out", ""), faulty("refused", ""))
		causes, err := s.runner.Jobs.Causes(t.Context())
		must(t, err)
		ops := s.signedIn(auth.Operator)
		group := []string{"all", "1", "status", "failed", "cause", causes[0].Cause}

		ops.get("/jobs?status=failed").want(200, "Cancel all", "Cancel selected", "Cancel: 2 jobs")
		ops.get(views.JobPath(ids[2])).want(200, "Cancel job")
		ops.post("/jobs/cancel", group...).says("Cancel 2 jobs?", "put away")
		ops.post("/jobs/cancel", append(group, "confirm", "1")...).says("Cancelled 2 jobs")

		s.wantJobs(job.Failed, ids[2])
		ops.get(views.JobPath(ids[0])).want(200, "Its last error: order 1 timed out")
	})
}

package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

func (c *client) search(text string) reply { return c.get("/search?q=" + url.QueryEscape(text)) }

func (s *site) reportResults(queue, results string) {
	s.t.Helper()
	s.withToken(apiSecret).do(http.MethodPost, "/api/v1/queues/"+queue+"/results", results).want(200)
}

func TestTheSearchBoxFindsEachKindOfThing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		s.define(task.Task{Name: "shop.feed", Description: "Writes the Catalogue.", Action: succeed})
		s.defineJobs()
		s.enqueue(job.Request{Type: "mail", Label: "SendInvoice", UniqueKey: "inv_9", Payload: []byte(`{"off":"5%"}`)},
			job.Request{Type: "mail", OrderKey: "buyer-8"})
		s.reportResults("own", `{"succeeded":[4]}`)
		ops := s.signedIn(auth.Operator)

		ops.get("/locks").want(200, `action="/search"`)
		clockTime := s.node.DB.Now().In(s.runner.Location()).Format("2 Jan 2006, 15:04:05")
		ops.search(" #4 ").want(200, `value="#4"`, "Attempts at item 4", "2 attempts", clockTime, `href="/runs/1"`,
			"Reported by the application", "no address <img>", "1 parked item", `href="/parked/`).without("<img>", "checkbox")
		for _, text := range []string{"FEED", "shop/feed", "catalogue"} {
			ops.search(text).want(200, `href="/tasks/shop.feed"`).without("/tasks/expire")
		}
		ops.search("MAIL").want(200, "1 job type", `href="/jobs?type=mail"`)
		for _, text := range []string{"#1", "sendinvoice", "INV_9", "5%"} {
			ops.search(text).want(200, `href="/jobs/1"`)
		}
		ops.search("buyer-8").want(200, `href="/jobs/2"`)
		ops.search("1").want(200, "The run with this number")
		for _, text := range []string{"%%", "inv__", "##", "\xff\x00", "9223372036854775808", strings.Repeat("ž", 500)} {
			ops.search(text).want(200, "Nothing was found").without("\xff", "\x00")
		}
		ops.search(markup).want(200, "1 attempt").without(markup)
		ops.search(" ").want(200, "What are you looking for?")
		ops.search(strings.Repeat("x", 501)).want(400, "at most 500 characters")
	})
}

func TestTheSearchBoxKeepsFromAViewerWhatTheyMayNotSee(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), Options{APIToken: apiSecret, HideErrorsFromViewers: true})
	s.defineJobs()
	s.work(faulty("private-job-error", "other"))
	s.enqueue(job.Request{Type: "mail", UniqueKey: "private-key", Payload: []byte(`"private-payload"`)},
		job.Request{Type: "mail", OrderKey: "private-order"})
	s.reportResults("own", `{"failed":[{"item_id":2,"error":"private-item-error","code":"psp_51"}]}`)
	viewer := s.signedIn(auth.Viewer)

	viewer.search("1").want(200, `href="/jobs/1"`).without("private-")
	viewer.search("2").want(200, `href="/jobs/2"`, "1 attempt", "1 parked item", "psp_51").without("private-")
	ops := s.signedIn(auth.Operator)
	for _, text := range []string{"private-key", "private-order", "private-payload", "private-job-error", "private-item-error"} {
		ops.search(text).want(200).without("Nothing was found")
		viewer.search(text).want(200, "Nothing was found")
	}
}

func TestTheSearchBoxPagesAttemptsAndSaysWhatItDidNotRead(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.lists.SearchDepth = 2
	s.defineJobs()
	s.enqueue(job.Request{Type: "mail", Label: "old label"}, job.Request{Type: "mail"}, job.Request{Type: "mail"})
	for i := range pageSize + 1 {
		s.advance(time.Second)
		s.reportResults("own", fmt.Sprintf(`{"later":[{"item_id":"Ab-7","reason":"try %d."}]}`, i))
	}
	s.reportResults("own", `{"skipped":[{"item_id":"x"},{"item_id":"y"},{"item_id":"z"}]}`)
	ops := s.signedIn(auth.Operator)

	first := ops.search("aB-7").want(200, "try 50.", "try 1.", `href="/parked/1"`, "Only the newest 2 parked items").without("try 0.")
	ops.get(first.capture(`rel="next" href="([^"]+)"`)).want(200, "try 0.", "All results").without("try 1.", `rel="next"`)
	ops.search("old label").want(200, "Nothing was found", "Only the newest 2 jobs", `href="/jobs?q=old+label"`)
}

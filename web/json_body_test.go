package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/task"
)

func newSiteWithParams(t *testing.T) *site {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "clean", Action: succeed, Params: map[string]task.Param{"days": {Default: "30"}}})
	return s
}

func TestAJSONBodyMayBeginWithAByteOrderMark(t *testing.T) {
	s := newSiteWithParams(t)
	s.defineJobs()
	api := s.withToken(apiSecret)
	cron := s.withToken(cronSecret)
	cron.header.Set("Content-Type", "application/json")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM) // as Windows PowerShell saves a file

	for name, encode := range map[string]func(string) (string, error){
		"UTF-8":  unicode.UTF8BOM.NewEncoder().String,
		"UTF-16": utf16.NewEncoder().String,
	} {
		send := func(c *client, path, text string) reply {
			body, err := encode(text + "\r\n")
			must(t, err)
			return c.do(http.MethodPost, path, body).want(200)
		}
		for path, c := range map[string]*client{"/api/v1/tasks/clean/run": api, "/cron/clean": cron} {
			send(c, path, `{"params": {"days": "pět `+name+path+`"}}`)
			if got := s.runs()[0].Params["days"]; got != "pět "+name+path {
				t.Errorf("%s at %s: days = %q", name, path, got)
			}
		}
		send(api, "/api/v1/queues/own/results", `{"succeeded": [1]}`).want(200, `"processed":1`)
		send(api, "/api/v1/jobs", `{"type": "mail"}`).want(200, `"id":`)
	}
}

func TestTheTriggerURLReadsAJSONBody(t *testing.T) {
	s := newSiteWithParams(t)
	const today = "2026-03-02"
	for _, contentType := range []string{"Application/JSON; charset=utf-8", "application/x-www-form-urlencoded", "text/plain"} {
		cron := s.stranger()
		cron.header.Set("Content-Type", contentType)
		for _, tc := range []struct{ query, body, days, date string }{
			{"", `{"days": 9007199254740993}`, "9007199254740993", today},
			{"", "\ufeff\r\n" + `{"days": "100%; a=b&c+d", "date": "2020-02-29"}`, "100%; a=b&c+d", "2020-02-29"},
			{"&days=1", `{"params": {"days": true}}`, "true", today},
			{"&days=1", `{"days": null, "params": [], "sender": {"id": 7}, "force": true}`, "1", today},
			{"&days=2", `[]`, "2", today},
			{"", ``, "30", today},
		} {
			cron.do(http.MethodPost, "/cron/clean"+withCronToken+tc.query, tc.body).want(200)
			run := s.runs()[0]
			if diff := cmp.Diff([]string{tc.days, tc.date}, []string{run.Params["days"], run.Date}); diff != "" || run.Forced {
				t.Errorf("%s as %s: forced %t (-want +got):\n%s", tc.body, contentType, run.Forced, diff)
			}
		}
	}

	slow, open := gated()
	defer open()
	s.define(task.Task{Name: "slow", Action: slow})
	s.withToken(cronSecret).do(http.MethodPost, "/cron/slow", `{"wait": false}`).want(202)
}

func TestABadJSONBodyTriggersNothing(t *testing.T) {
	s := newSiteWithParams(t)
	cron := s.withToken(cronSecret)

	cron.do(http.MethodPost, "/cron/clean", `{"days": 7`).want(400, "invalid_json")
	cron.do(http.MethodPost, "/cron/clean", `{"days": 7} {"days": 8}`).want(400, "invalid_json", "more follows")
	cron.do(http.MethodPost, "/cron/clean", `{"days": [7]}`).want(400, "invalid_param", "days must be a string")
	cron.do(http.MethodPost, "/cron/clean", `{"date": "soon"}`).want(400, "invalid_date")
	cron.do(http.MethodPost, "/cron/clean", `{"days": "`+strings.Repeat("7", 5000)+`"}`).want(400, "invalid_param")
	cron.do(http.MethodPost, "/cron/belfry/tick", `{"limit": 1001}`).want(400, "limit must be")
	s.stranger().do(http.MethodPost, "/cron/clean", `{"days": 7}`).want(403)
	cron.header.Set("Content-Type", "application/json")
	cron.do(http.MethodPost, "/cron/clean", `days=7`).want(400, "invalid_json")

	if runs := s.runs(); len(runs) > 0 {
		t.Errorf("runs: %+v", runs)
	}
}

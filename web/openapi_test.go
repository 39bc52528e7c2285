package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

type document openapi.Document

var placeholder = regexp.MustCompile(`\{\w+\}|:\w+|\*`)

func TestTheDocumentHasExactlyTheRoutesForPrograms(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), Options{APIToken: apiSecret, BaseURL: "https://ops.example.com/belfry"})
	api := s.withToken(apiSecret)
	doc := decode[document](api.get("/api/v1/openapi.json").want(200, `"url":"https://ops.example.com/belfry"`))
	var want, got []string
	for _, rt := range slices.Concat(s.pageRoutes(), s.api.Routes()) {
		if by := rt.Access.Credential; by == route.APIToken || by == route.CronToken || rt.Path == "/healthz" {
			want = append(want, strings.ToLower(rt.Method)+" "+placeholder.ReplaceAllString(rt.Path, "_"))
		}
	}
	for path, methods := range doc.Paths {
		for method, op := range methods {
			if op.ID == "" || op.Summary == "" {
				t.Errorf("%s %s is not described: %+v", method, path, op)
			}
			got = append(got, method+" "+placeholder.ReplaceAllString(path, "_"))
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("routes (-table +document):\n%s", diff)
	}
}

// mismatch is stricter than JSON Schema: a field that s does not name is a fault.
func (d document) mismatch(s openapi.Schema, value any) error {
	if name, ok := strings.CutPrefix(s.Ref, openapi.RefPrefix); ok {
		if s, ok = d.Components.Schemas[name]; !ok {
			return fmt.Errorf("no schema %s", name)
		}
	}
	var faults []error
	for _, choice := range s.AnyOf {
		err := d.mismatch(choice, value)
		if err == nil {
			return nil
		}
		faults = append(faults, err)
	}
	if s.Type == "" {
		return errors.Join(faults...)
	}
	fits := s.Type == "null"
	switch v := value.(type) {
	case bool:
		fits = s.Type == "boolean"
	case float64:
		fits = s.Type == "number" || s.Type == "integer" && v == float64(int64(v))
	case string:
		_, err := time.Parse(time.RFC3339, v)
		isUTC := err == nil && strings.HasSuffix(v, "Z")
		fits = s.Type == "string" && (s.Enum == nil || slices.Contains(s.Enum, v)) && (s.Format != "date-time" || isUTC)
	case []any:
		fits = s.Type == "array"
		for i := 0; fits && i < len(v); i++ {
			faults = append(faults, d.mismatch(*s.Items, v[i]))
		}
	case map[string]any:
		fits = s.Type == "object"
		faults = []error{d.fieldMismatch(s, v)}
	}
	if !fits {
		return fmt.Errorf("%v is not %+v", value, s)
	}
	return errors.Join(faults...)
}

func (d document) fieldMismatch(s openapi.Schema, object map[string]any) error {
	for _, name := range s.Required {
		if _, ok := object[name]; !ok {
			return fmt.Errorf("%s is missing", name)
		}
	}
	for name, value := range object {
		property, named := s.Properties[name]
		if !named && s.Others == nil {
			return fmt.Errorf("%s is not in the document", name)
		} else if !named {
			property = *s.Others
		}
		if err := d.mismatch(property, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func TestEveryRouteAnswersAsTheDocumentSays(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		api := s.withToken(apiSecret)
		cron := s.withToken(cronSecret)
		doc := decode[document](api.get("/api/v1/openapi.json").want(200))
		type endpoint struct {
			method, path string
			openapi.Operation
		}
		endpoints := map[string]endpoint{}
		for path, methods := range doc.Paths {
			for method, op := range methods {
				endpoints[op.ID] = endpoint{strings.ToUpper(method), path, op}
			}
		}
		uncalled := maps.Clone(endpoints)
		check := func(what string, m openapi.Message, text string) {
			t.Helper()
			var value any
			must(t, json.Unmarshal([]byte(text), &value))
			content, ok := m.Content["application/json"]
			if err := doc.mismatch(content.Schema, value); err != nil || !ok {
				t.Errorf("%s: %v\n%s", what, err, text)
			}
		}
		// call fills the path from args.
		call := func(id string, status int, body string, args ...any) reply {
			t.Helper()
			e := endpoints[id]
			caller := api
			if len(e.Security) > 0 && e.Security[0]["cronToken"] != nil {
				caller = cron
			}
			if body != "" {
				check(id+" request", *e.Body, body)
			}
			r := caller.do(e.method, fmt.Sprintf(placeholder.ReplaceAllString(e.path, "%v"), args...), body).
				want(status).without(`"items":[]`)
			response, listed := e.Responses[fmt.Sprint(status)]
			if !listed {
				response = e.Responses["default"]
			}
			check(id, response, r.body)
			delete(uncalled, id)
			return r
		}

		shop := parkOrders(s)
		slow, _ := gated()
		s.define(task.Task{Name: "slow", Action: slow}, task.Task{Name: "broken", Action: action.Command{Script: "exit 3"}},
			task.Task{Name: "feed", Action: succeed, Params: map[string]task.Param{"days": {Default: "3"}}})
		s.schedule(schedule.Task, "feed", "every 10m")
		s.defineJobs()
		failed := s.work(faulty("down", "k"))[0]

		call("listTasks", 200, "")
		call("trigger", 200, "", "feed")
		call("trigger", 404, "", "nothing")
		call("triggerByPost", 500, "", "broken")
		call("runTask", 200, `{"date":"2020-01-01","through":"2020-01-02","params":{"days":7},"force":true,"wait":true}`, "feed")
		running := decode[answer](call("runTask", 202, `{"wait":false}`, "slow")).RunID
		call("trigger", 200, "", "slow").want(200, "already_running")
		call("enqueue", 200, `{"type":"mail","payload":[1],"unique_key":"a","priority":1,"max_attempts":2,"delay_seconds":60}`)
		call("enqueue", 200, `[{"type":"mail","scheduled_at":"2100-01-01T00:00:00Z"}]`)
		for _, id := range []string{
			"health", "getOpenAPI", "listTasks", "listRuns", "listLocks", "listJobs", "listJobTypes", "listSchedules",
			"listParked", "listNotifications",
		} {
			call(id, 200, "")
		}
		call("getRun", 200, "", running)
		call("cancelRun", 200, "", running)
		s.awaitStatus(task.Cancelled)
		call("getJob", 200, "", failed).want(200, `"history":[{`)
		call("cancelJob", 200, "", failed)
		call("retryJob", 200, "", failed)
		call("pauseTask", 200, "", "feed")
		call("resumeTask", 200, "", "feed")
		call("beginHold", 200, `{"for":"1h","wait":"1s","reason":"deploy"}`)
		call("releaseHold", 200, "")
		call("getHold", 200, "")
		call("pauseJobType", 200, "", "mail")
		call("resumeJobType", 200, "", "mail")
		call("disableSchedule", 200, "", "task", "feed")
		call("enableSchedule", 200, "", "task", "feed")
		call("retryParked", 200, "", shop.id("1"))
		call("dismissParked", 200, "", shop.id("1"))
		call("clearParked", 200, "", shop.id("1"))
		call("recordResults", 200, `{"succeeded":[1],"skipped":[{"item_id":"2","reason":"later"}],
			"backoff":["1m"],"exhausted_after":2,
			"failed":[{"item_id":3,"error":"down","code":"erp","permanent":false,"retry_after":"1h"}]}`, "own")
		call("listQueueParked", 200, "", "own")
		call("listQueues", 200, "")
		attempts := endpoints["listAttempts"]
		attempts.path += "?item_id=1"
		endpoints["listAttempts"] = attempts
		call("listAttempts", 200, "")
		call("getTaskDurations", 200, "", "feed").want(200, `"median_seconds":0`)
		call("getJobTypeDurations", 200, "", "mail")
		call("getChain", 200, "", "feed")
		app, err := pool.New(pool.Options{Name: "app", Script: "sleep 600"})
		must(t, err)
		s.define(task.Task{Name: "pooled", Action: app})
		app.Available(1)
		call("listPools", 200, "").want(200, `"state":"starting"`)
		must(t, s.runner.Services.Define(t.Context(), service.Service{Name: "erp"}))
		call("pauseService", 200, "", "erp")
		call("listServices", 200, "").want(200, `"state":"paused"`)
		call("resumeService", 200, "", "erp")
		must(t, s.runner.Publish(t.Context()))
		call("forgetTask", 200, "", "broken")
		call("tick", 200, "")
		call("tickByPost", 200, "")

		if left := slices.Sorted(maps.Keys(uncalled)); !slices.Equal(left, []string{"metrics"}) {
			t.Errorf("not called: %v, want only the metrics, which are not JSON", left)
		}
	})
}

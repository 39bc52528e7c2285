package web

import (
	"encoding/json"
	"time"

	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/task"
)

// These types describe JSON that is read or written without a struct.
type (
	newJob struct {
		Type         string          `json:"type"`
		Payload      json.RawMessage `json:"payload,omitempty"`
		UniqueKey    string          `json:"unique_key,omitempty"`
		Priority     int             `json:"priority,omitempty"`
		MaxAttempts  int             `json:"max_attempts,omitempty"`
		ScheduledAt  time.Time       `json:"scheduled_at,omitzero"`
		DelaySeconds int             `json:"delay_seconds,omitempty"`
	}
	runError struct {
		errorAnswer
		RunID int64 `json:"run_id,omitempty"`
	}
)

// outcomeSchema is open, because the action's result adds its own fields.
var outcomeSchema = &schema{
	Type: "object", Required: []string{"status"}, Others: &schema{},
	Properties: map[string]schema{"status": enum("ok", "skipped"), "run_id": integerSchema, "reason": textSchema},
}

// usage is what the document says of a route beyond the route table.
type usage struct {
	id, summary string
	query       []parameter
	// body is nil if the route takes none, and answer if it does not answer in JSON.
	body, answer *schema
}

func query(name string, s *schema, description string) parameter {
	return parameter{Name: name, In: "query", Schema: *s, Description: description}
}

func listOf[T any](id, summary string, filters ...parameter) usage {
	return usage{id: id, summary: summary, answer: schemaFor[list[T]](), query: append(filters,
		query("limit", &integerSchema, "1 to 1000; the default is 100."),
		query("after", &textSchema, "The `next` of the page before."))}
}

func change(id, summary string) usage {
	return usage{id: id, summary: summary, answer: schemaFor[answer]()}
}

// usages has an entry for each route that programs call.
func usages() map[string]usage {
	var (
		text    = &textSchema
		date    = query("date", &schema{Type: "string", Format: "date"}, "The business date.")
		wait    = query("wait", &booleanSchema, "With false or 0, answer 202 and leave the run going.")
		params  = query("params", schemaFor[map[string]string](), "The task's params, each under its own name.")
		state   = query("state", schemaFor[failure.State](), "")
		cause   = query("cause", text, "")
		search  = query("q", text, "Text to look for. One request reads up to 10,000 rows, so a page can be empty and still have a next.")
		limit   = query("limit", &integerSchema, "The most jobs to work, 0 to 1000; the default is 20.")
		trigger = "Run a task. The dots in its name may be written as slashes."
		tick    = "Do one round of upkeep, schedules and jobs."
		jobs    = &schema{AnyOf: []schema{*schemaFor[newJob](), *schemaFor[[]newJob]()}}
		ticked  = schemaFor[tickAnswer]()
	)
	return map[string]usage{
		"GET /healthz":           change("health", "Check that the database answers."),
		"GET /metrics":           {id: "metrics", summary: "Read the metrics in Prometheus's format."},
		"GET /cron/*":            {"trigger", trigger, []parameter{date, wait, params}, nil, outcomeSchema},
		"POST /cron/*":           {"triggerByPost", trigger, []parameter{date, wait, params}, nil, outcomeSchema},
		"GET /cron/belfry/tick":  {"tick", tick, []parameter{limit}, nil, ticked},
		"POST /cron/belfry/tick": {"tickByPost", tick, []parameter{limit}, nil, ticked},

		"GET /api/v1/tasks":            listOf[taskJSON]("listTasks", "List tasks by name."),
		"POST /api/v1/tasks/:name/run": {"runTask", "Run a task, or a backfill from `date` through `through`.", nil, schemaFor[runRequest](), outcomeSchema},
		"GET /api/v1/runs":             listOf[task.Run]("listRuns", "List runs, newest first.", query("task", text, ""), query("status", schemaFor[task.Status](), "")),
		"GET /api/v1/runs/:id":         {id: "getRun", summary: "Read a run with its output.", answer: schemaFor[runDetail]()},
		"POST /api/v1/runs/:id/cancel": change("cancelRun", "Ask a run to stop."),

		"POST /api/v1/jobs": {"enqueue", "Enqueue one job, answering `id`, or up to 1000, answering `ids`.", nil, jobs, schemaFor[enqueued]()},
		"GET /api/v1/jobs": listOf[job.Job]("listJobs", "List jobs.",
			query("type", text, ""), query("status", schemaFor[job.Status](), ""), query("unique_key", text, ""), search),
		"GET /api/v1/jobs/:id":                {id: "getJob", summary: "Read a job with its attempts.", answer: schemaFor[jobDetail]()},
		"POST /api/v1/jobs/:id/retry":         change("retryJob", "Make a failed, cancelled or waiting job due now."),
		"POST /api/v1/jobs/:id/cancel":        change("cancelJob", "Cancel a pending or processing job, or put a failed one away."),
		"GET /api/v1/job-types":               listOf[job.Stats]("listJobTypes", "List job types with their counts."),
		"POST /api/v1/job-types/:name/pause":  change("pauseJobType", "Hold a type's pending jobs back."),
		"POST /api/v1/job-types/:name/resume": change("resumeJobType", "Let a type's pending jobs go."),

		"GET /api/v1/schedules":                      listOf[scheduleJSON]("listSchedules", "List schedules."),
		"POST /api/v1/schedules/:kind/:name/enable":  change("enableSchedule", "Switch a schedule on."),
		"POST /api/v1/schedules/:kind/:name/disable": change("disableSchedule", "Switch a schedule off."),

		"GET /api/v1/parked":                 listOf[failure.Item]("listParked", "List parked items, newest first.", query("queue", text, ""), state, cause, search),
		"POST /api/v1/parked/:id/retry":      {"retryParked", "Make an item due and run its task.", []parameter{wait}, nil, outcomeSchema},
		"POST /api/v1/parked/:id/dismiss":    change("dismissParked", "Leave an item out of every batch."),
		"DELETE /api/v1/parked/:id":          change("clearParked", "Forget an item's record."),
		"GET /api/v1/queues/:queue/parked":   listOf[queueItem]("listQueueParked", "List a queue's parked items. Leave out those that are not due.", state, cause, search),
		"POST /api/v1/queues/:queue/results": {"recordResults", "Record up to 1000 results of your own loop. Delays are written like `5m`.", nil, schemaFor[batch](), schemaFor[batchAnswer]()},

		"GET /api/v1/locks":         listOf[lock.Row]("listLocks", "List held locks."),
		"GET /api/v1/notifications": listOf[bell.Notification]("listNotifications", "List what rang the bell, newest first."),
		"GET /api/v1/openapi.json":  {id: "getOpenAPI", summary: "Read this document.", answer: &schema{Type: "object", Others: &schema{}}},
	}
}

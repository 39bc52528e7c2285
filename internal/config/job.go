package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
)

const onlyTasks = "under a task; a job type does not take it"

var notJobKeys = map[string]string{
	"url": underHTTP, "method": underHTTP, "headers": underHTTP, "body": underHTTP,
	"workers": atTheTop, "sources": atTheTop, "tasks": atTheTop, "retention": atTheTop, "alerts": atTheTop,
	"rate": underAService, "burst": underAService, "break_after": underAService, "down_on": underAService, "services": atTheTop,
	"size": underAPool, "max_jobs": underAPool, "max_memory": underAPool,
	"items": onlyTasks, "at_most_once_per": onlyTasks, "once_per_date": onlyTasks, "dates": onlyTasks,
	"after": onlyTasks, "expect": onlyTasks, "grace": onlyTasks, "alert_after": onlyTasks,
	"labels":     atTheTop + "; a job type has `runs_on`",
	"params":     "under a task; a job gets its input from its payload",
	"lock":       "under a task; `concurrency: 1` keeps the jobs of a type apart",
	"retries":    "under a task; a job type has `max_attempts` and `backoff`",
	"order_key":  "with each job that you enqueue",
	"unique_key": "with each job that you enqueue; `unique: true` here makes the payload the key",
}

// jobType reads an entry of `jobs`.
func (r *reader) jobType(v value) {
	t := job.Type{Name: v.key}
	if err := naming.Check(t.Name); err != nil {
		v.fault(err.Error())
		return
	}
	var (
		keys actionKeys
		when = scheduleKeys{Schedule: schedule.Schedule{Kind: schedule.Job, Name: t.Name, Location: v.zone()}}
	)
	table := slices.Concat(keys.fields(), []field{
		{"description", func(v value) { t.Description = strings.TrimSpace(v.text()) }},
		{"runs_on", into(&t.RunsOn, value.runsOn)},
		r.jobRenames.field(t.Name, &t.RenamedFrom),
		{"timeout", into(&t.Timeout, value.timeout)},
		{"service", into(&t.Service, value.serviceName)},
		{"priority", func(v value) {
			t.Priority = new(v.within(0, 255, "a priority; write 0 to 255, where lower starts first"))
		}},
		{"max_attempts", into(&t.MaxAttempts, value.count)},
		{"backoff", into(&t.Backoff, each(value.duration))},
		{"give_up_after", into(&t.GiveUpAfter, value.duration)},
		{"failing_after", into(&t.FailingAfter, value.failingAfter)},
		{"alert_wait", into(&t.AlertWait, value.alertWait)},
		{"concurrency", into(&t.Concurrency, value.count)},
		{"unique", func(v value) { t.Unique = v.oneOf("true", "false") == "true" }},
	}, when.fields(
		field{"timezone", into(&when.Location, value.location)},
		field{"payload", into(&when.Payload, value.payload)},
		field{"catch_up", into(&when.CatchUp, choice(schedule.Once, schedule.None))},
	))
	if !r.faultless(func() { v.fields(table, notJobKeys) }) {
		return
	}

	known := placeholders{names: []string{"job_id"}, payload: true, job: true}
	built := r.faultless(func() { t.Action = keys.action(v, known) })
	if when.isScheduled() {
		r.checkPlaceholders(keys.fromPayload, when.Payload)
	}
	if !built || len(r.faults) > 0 {
		return
	}
	if err := t.Validate(); err != nil {
		v.fault(err.Error())
	}
	r.config.Jobs = append(r.config.Jobs, t)
	when.MaxAttempts = t.MaxAttempts
	when.addTo(r.config)
}

// checkPlaceholders records a fault for each that a schedule's payload leaves empty.
func (r *reader) checkPlaceholders(needed []payloadField, payload json.RawMessage) {
	var object map[string]json.RawMessage
	_ = json.Unmarshal(payload, &object) // anything but an object has no fields
	payloadFields := slices.Sorted(maps.Keys(object))
	for _, f := range needed {
		if slices.Contains(payloadFields, f.name) {
			continue
		}
		advice := "add it to `payload:`"
		if match, ok := closest(f.name, payloadFields); ok {
			advice = "did you mean `" + match + "`?"
		}
		r.record(fault{f.at, "`sql`: nothing supplies :" + f.name + " to a scheduled job; " + advice})
	}
}

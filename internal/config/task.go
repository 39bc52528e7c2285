package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	underItems = "under the task's `items:`, next to `select`"
	underHTTP  = "under `http:`, next to `url`"
	atTheTop   = "at the top level of the file, not indented"
)

var notTaskKeys = map[string]string{
	"select": "under the task's `items:`", "batch": underItems, "concurrency": underItems, "link": underItems,
	"backoff": underItems, "exhausted_after": underItems, "done": underItems, "give_up_after": underItems,
	"url": underHTTP, "method": underHTTP, "headers": underHTTP, "body": underHTTP,
	"sources": atTheTop, "retention": atTheTop, "node_timeout": atTheTop, "on_cut_off": atTheTop, "shutdown_timeout": atTheTop,
	"rate": underAService, "burst": underAService, "break_after": underAService, "down_on": underAService, "services": atTheTop,
	"size": underAPool, "max_jobs": underAPool, "max_memory": underAPool,
	"jobs": atTheTop, "workers": atTheTop, "alerts": atTheTop,
	"labels":   atTheTop + "; a task has `runs_on`",
	"priority": underAJobType, "unique": underAJobType, "payload": underAJobType,
	"max_attempts": underAJobType + "; a scheduled task has `retries`",
}

// task reads an entry of `tasks`.
func (r *reader) task(v value) {
	t := task.Task{Name: v.key, Location: v.zone()}
	if err := naming.Check(t.Name); err != nil {
		v.fault(err.Error())
		return
	}
	var (
		keys  actionKeys
		items value
		after value
		when  = scheduleKeys{Schedule: schedule.Schedule{Kind: schedule.Task, Name: t.Name}}
	)
	table := slices.Concat(keys.fields(), []field{
		{"description", func(v value) { t.Description = strings.TrimSpace(v.text()) }},
		{"runs_on", into(&t.RunsOn, value.runsOn)},
		r.taskRenames.field(t.Name, &t.RenamedFrom),
		{"timeout", into(&t.Timeout, value.timeout)},
		{"timezone", into(&t.Location, value.location)},
		{"service", into(&t.Service, value.serviceName)},
		{"params", into(&t.Params, value.params)},
		{"lock", into(&t.Lock, value.lockName)},
		{"lock_ttl", into(&t.LockTTL, value.duration)},
		{"on_lock_error", func(v value) { t.SkipOnLockError = v.oneOf("run", "skip") == "skip" }},
		{"app_lock", into(&t.AppLock, value.appLock)},
		{"at_most_once_per", into(&t.AtMostOncePer, value.duration)},
		{"once_per_date", into(&t.OncePerDate, choice(task.OnceAny, task.OnceSuccess))},
		{"dates", into(&t.Dates, choice(task.Yesterday, task.PreviousWeek, task.PreviousMonth))},
		{"alert_after", into(&t.AlertAfter, value.count)},
		{"max_batches", into(&t.MaxBatches, value.count)},
		{"time_budget", into(&t.TimeBudget, value.duration)},
		{"after", func(v value) {
			after = v
			t.After = v.after(t.Name)
		}},
		{"items", keep(&items)},
	}, when.fields(
		field{"catch_up", into(&when.CatchUp, choice(schedule.Once, schedule.None, schedule.Dates))},
	), []field{{"retries", func(v value) {
		switch retries := each(value.duration)(v); {
		case when.isScheduled():
			when.Retries = retries
		case after.given():
			t.Retries = retries
		default:
			v.fail("this adjusts a `schedule`, and there is none; add one or `after`, or remove the key")
		}
	}}}, when.watchFields())
	if !r.faultless(func() { v.fields(table, notTaskKeys) }) {
		return
	}

	known := placeholders{names: append([]string{"date"}, slices.Sorted(maps.Keys(t.Params))...)}
	built := r.faultless(func() {
		if items.given() {
			t.Items = items.items(t.Name, &keys, known)
			known = known.withItem()
		}
		t.Action = keys.action(v, known)
	})
	// A faulty source was reported at its own line, and has left a nil here.
	if !built || len(r.faults) > 0 {
		return
	}
	if err := t.CheckDefaults(); err != nil && after.given() {
		after.fail("%v", err)
		return
	}
	if err := t.Validate(); err != nil {
		v.fault(err.Error())
	}
	if err := t.CheckDefaults(); err != nil && when.isScheduled() && !when.Expect {
		when.expression.fail("%v", err)
	}
	r.config.Tasks = append(r.config.Tasks, t)
	when.Location = t.Location
	when.addTo(r.config)
}

func (v value) lockName() string {
	name, ok := v.tryText()
	if !ok {
		return ""
	}
	if err := lock.CheckName(name); err != nil {
		v.fail("%v", err)
	}
	return name
}

func (v value) appLock() *lock.AppLock {
	var (
		l    lock.AppLock
		from value
	)
	read := v.r.faultless(func() {
		v.fields([]field{
			{"source", func(v value) {
				from = v
				l.Source = v.source()
			}},
			{"name", into(&l.Name, value.text)},
		}, nil)
	})
	switch {
	case !read:
	case !from.given() || l.Name == "":
		v.fail("write both the source and the name, as in {source: shop, name: shop.feeds}")
	case l.Source != nil && !l.Source.IsMySQL():
		from.fail("app_lock takes a MySQL named lock, so it needs a mysql:// source")
	}
	return &l
}

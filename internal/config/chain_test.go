package config

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/job"
)

func TestAfterNamesTasksInAnyOrderAndCase(t *testing.T) {
	c := mustLoad(t, `
tasks:
  feed: {command: x, after: [Stock, prices], retries: [5m], schedule: "0 6 * * *", dates: yesterday}
  prices: {command: x, after: stock, retries: [1m]}
  stock: {command: x, dates: yesterday}
`)
	equal(t, "after", []string{"stock", "prices"}, c.Tasks[0].After)
	equal(t, "the schedule's retries", []time.Duration{5 * time.Minute}, c.Schedules[0].Retries)
	equal(t, "the task's retries", []time.Duration{time.Minute}, c.Tasks[1].Retries)
}

func TestFaultsOfAChainNameTheirLine(t *testing.T) {
	const stock = "tasks:\n  stock: {command: x, dates: yesterday}\n"
	for text, want := range map[string]string{
		"  feed: {command: x, after: stok}":           ":3: `after`: there is no task `stok`; did you mean `stock`?",
		"  feed: {command: x, after: feed}":           ":3: `after`: a task cannot start after itself",
		"  feed: {command: x, after: []}":             ":3: `after`: the list is empty",
		"  feed: {command: x, after: [stock, stock]}": ":3: `after`: `stock` is named twice",

		"  a: {command: x, after: [stock, b]}\n  b: {command: x, after: a}": ":3: `after`: this is a cycle, " +
			"so none of them could start: a after b after a",
		"  a: {command: x, after: stock}\n  b: {command: x, after: a, schedule: '@daily'}": ":4: `after`: " +
			"stock has `dates: yesterday` and this task has no `dates`",
		"  a: {command: x, after: stock, schedule: '@daily', dates: yesterday, timezone: Asia/Tokyo}": ":3: `after`: " +
			"stock is in the time zone UTC and this task in Asia/Tokyo",
		"  a: {command: x, after: stock, params: {id: {pattern: '[0-9]+'}}}": ":3: `after`: the param id needs a default",
		"jobs:\n  a: {command: x, after: stock}":                             ":4: `after` goes under a task",
	} {
		if got := refusal(t, stock+text); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\ngave %s\nwant only %s", text, got, want)
		}
	}
}

func TestAlertKeysTakeNone(t *testing.T) {
	c := mustLoad(t, "jobs:\n  a: {command: x, failing_after: None, alert_wait: none}\n"+
		"  b: {command: x, failing_after: 5, alert_wait: 10m}")
	equal(t, "failing_after", []int{job.NoAlert, 5}, []int{c.Jobs[0].FailingAfter, c.Jobs[1].FailingAfter})
	equal(t, "alert_wait", []time.Duration{job.NoAlert, 10 * time.Minute},
		[]time.Duration{c.Jobs[0].AlertWait, c.Jobs[1].AlertWait})
}

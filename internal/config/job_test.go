package config

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestJobTypesAndSchedules(t *testing.T) {
	c := mustLoad(t, `
timezone: Europe/Prague
jobs:
  payment:
    description: Books a payment.
    http: {url: "https://example.com/jobs/{job_id}"}
    timeout: none
    priority: 0
    max_attempts: 50
    backoff: [5s, 1d]
    concurrency: 2
    unique: true
    schedule: every 4m
    timezone: Asia/Tokyo
    payload: {order: 7}
    catch_up: none
  keepalive: {command: x, schedule: "@daily"}
  mail: {command: x}
tasks:
  payment: {command: x, schedule: "30 3 * * *", timezone: UTC, catch_up: once, retries: [5m, 30m]}
  manual: {command: x}
`)
	equal(t, "job types", []job.Type{{
		Name: "payment", Description: "Books a payment.", Timeout: action.NoTimeout, Priority: new(0), MaxAttempts: 50,
		Backoff: []time.Duration{5 * time.Second, 24 * time.Hour}, Concurrency: 2, Unique: true,
	}, {Name: "keepalive"}, {Name: "mail"}}, c.Jobs, cmpopts.IgnoreFields(job.Type{}, "Action"))

	var got []string
	for _, s := range c.Schedules {
		got = append(got, fmt.Sprintf("%s %s|%s|%s|%s|%d|%s|%v",
			s.Kind, s.Name, s.Spec, s.Location, s.Payload, s.MaxAttempts, s.CatchUp, s.Retries))
	}
	equal(t, "schedules", []string{
		"task payment|30 3 * * *|UTC||0|once|[5m0s 30m0s]",
		`job payment|every 4m|Asia/Tokyo|{"order":7}|50|none|[]`,
		"job keepalive|@daily|Europe/Prague||0||[]",
	}, got)
}

func TestWorkers(t *testing.T) {
	for text, want := range map[string]int{"": 0, "workers: 0": runner.NoWorkers, "workers: 3": 3} {
		equal(t, text, want, mustLoad(t, text).Workers)
	}
}

func TestAPayloadKeepsItsNumbersAndItsText(t *testing.T) {
	t.Setenv("REGION", "007")
	for written, want := range map[string]string{
		`{z: 12345678901234567890123, a: 1.10, e: -1E+999}`: `{"z":12345678901234567890123,"a":1.10,"e":-1E+999}`,
		`{a: "007", b: '1', c: no, d: 2027-03-01, e: 1:30}`: `{"a":"007","b":"1","c":"no","d":"2027-03-01","e":"1:30"}`,
		`{a: True, b: ~, c: [], d: {}, 7: [1, [x, null]]}`:  `{"a":true,"b":null,"c":[],"d":{},"7":[1,["x",null]]}`,
		`{"a": "<b> \"é\"\n", "region": "${REGION}"}`:       `{"a":"<b> \"é\"\n","region":"007"}`,
		`{<<: {a: 1, b: 2}, b: !!str 3}`:                    `{"b":"3","a":1}`,
		`[1, 2]`:                                            `[1,2]`,
	} {
		c := mustLoad(t, "jobs:\n  a:\n    command: x\n    schedule: every 1m\n    payload: "+written)
		equal(t, written, want, string(c.Schedules[0].Payload))
	}
}

func TestFaultsInJobTypesAndSchedules(t *testing.T) {
	t.Setenv("PRIVATE", "hunter2")
	const (
		task      = "tasks:\n  a:\n    command: x\n"
		shell     = "jobs:\n  a:\n    command: x\n"
		scheduled = shell + "    schedule: every 1m\n"
		sql       = "sources: {shop: 'sqlite:shop.db'}\njobs:\n  a:\n    source: shop\n    schedule: every 1m\n"
	)
	for _, c := range []faultCase{
		{"workers: -1", 1, "0 for none"},
		{"workers: none", 1, "0 for none"},
		{"schedule: every 1m", 1, "goes under a task"},
		{task + "    schedule: */5 * * * *", 4, "put it in quotes"},
		{task + "    schedule: 61 * * * *", 4, "61"},
		{task + "    schedule: [every 1m, every 2m]", 4, "found a list"},
		{task + "    schedule: ${PRIVATE}", 4, "is not a schedule"},
		{task + "    shedule: every 1m", 4, "did you mean `schedule`?"},
		{task + "    retries: [5m]", 4, "adjusts a `schedule`"},
		{task + "    catch_up: none", 4, "adjusts a `schedule`"},
		{task + "    schedule: every 1m\n    retries: 3", 5, "not a duration"},
		{task + "    schedule: every 1m\n    catch_up: all", 5, "once, none"},
		{task + "    max_attempts: 3", 4, "a scheduled task has `retries`"},
		{"jobs:\n  SendMail: {command: x}", 2, "lower-case"},
		{"jobs:\n  belfry.alert: {command: x}", 2, "reserved"},
		{"jobs:\n  a:\n    priority: 1", 2, "add `command`, `http`, `sql` or `pool`"},
		{"jobs:\n  a:\n    http: {url: 'http://x/{order}'}", 3, "payload travels in the request's body"},
		{"jobs:\n  a:\n    http: {url: 'http://x/{date}'}", 3, "only {job_id}"},
		{shell + "    priority: 256", 4, "0 to 255"},
		{shell + "    priority: high", 4, "lower starts first"},
		{shell + "    max_attempts: 0", 4, "from 1 up"},
		{shell + "    concurrency: 0", 4, "from 1 up"},
		{shell + "    backoff: []", 4, "empty"},
		{shell + "    unique: order", 4, "true, false"},
		{shell + "    retries: [5m]", 4, "`max_attempts` and `backoff`"},
		{shell + "    lock: x", 4, "`concurrency: 1`"},
		{shell + "    payload: {a: 1}", 4, "adjusts a `schedule`"},
		{shell + "    timezone: UTC", 4, "adjusts a `schedule`"},
		{scheduled + `    payload: '{"a": 1}'`, 5, "without the quotes"},
		{scheduled + "    payload: {a:1}", 5, "space after the colon"},
		{scheduled + "    payload:\n      a: 1\n      zip: 007", 7, "put it in quotes"},
		{scheduled + "    payload: [.inf]", 5, "JSON has no number"},
		{scheduled + "    payload: {a: 1, a: 2}", 5, "duplicate key"},
		{scheduled + "    payload: [" + strings.Repeat("x", maxPayloadSize) + "]", 5, "limit of 1 MiB"},
		{sql + "    sql: SELECT :days", 6, "add it to `payload:`"},
		{sql + "    sql: SELECT :day\n    payload: {days: 1}", 6, "did you mean `days`?"},
	} {
		t.Run(c.want, c.check)
	}
}

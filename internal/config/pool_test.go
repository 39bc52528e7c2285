package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/pool"
)

func TestPoolsReachTheirUsers(t *testing.T) {
	c := mustLoad(t, `
workers: 4
pools:
  app: {command: php worker.php}
  big:
    command: python3 worker.py
    shell: bash -e
    dir: /srv/app
    env: {MODE: fast}
    size: 2
    max_jobs: 1000
    max_memory: 1.5 GiB
    max_age: 2h
    idle: None
    start_timeout: 5s
tasks:
  report: {pool: app, ok_if: {json: {success: true}}}
jobs:
  mail: {pool: app}
`)
	equal(t, "the default size", 4, c.pools["app"].options.Size)
	equal(t, "the options", pool.Options{
		Name: "big", Script: "python3 worker.py", Shell: "bash -e", Dir: "/srv/app", Env: map[string]string{"MODE": "fast"},
		Size: 2, MaxJobs: 1000, MaxMemory: 1536 << 20, MaxAge: 2 * time.Hour, Idle: pool.NoLimit, StartTimeout: 5 * time.Second,
	}, c.pools["big"].options)

	report := c.Tasks[0].Action.(pool.Checked)
	equal(t, "ok_if", &action.Condition{JSON: []byte(`{"success":true}`)}, report.OKIf)
	if mail := c.Jobs[0].Action.(pool.Checked); mail.Pool != report.Pool || mail.Pool != c.pools["app"].pool {
		t.Error("the task and the job type do not share their pool")
	}
}

func TestFaultsInPools(t *testing.T) {
	const (
		app  = "pools:\n  app:\n    command: x\n"
		user = app + "jobs:\n  mail:\n    pool: app\n"
	)
	for _, c := range []faultCase{
		{"pools:\n  app: php worker.php", 2, "write the command under its own key"},
		{"pools:\n  app:\njobs: {mail: {pool: app}}", 2, "there is no `command`"},
		{"pools:\n  App: {command: x}", 2, "lower-case"},
		{app + "    size: 0", 4, "write 1 to 10000"},
		{app + "    max_jobs: 0", 4, "or none"},
		{app + "    max_memory: 256", 4, "a number and its unit"},
		{app + "    max_memory: 1,5GB", 4, "a number and its unit"},
		{app + "    idle: 300", 4, "a number and its unit"},
		{app + "    start_timeout: none", 4, "not a duration"},
		{app + "    timeout: 5m", 4, "goes beside `pool:`"},
		{app + "    workers: 5", 4, "`size` limits"},
		{app + "jobs:\n  mail: {pool: ap}", 5, "did you mean `app`?"},
		{"jobs:\n  mail: {pool: app}", 2, "a name under `pools:`"},
		{"jobs:\n  mail: {pool: {command: x}}", 2, "describe the pool under `pools:`"},
		{user + "    env: {A: b}", 7, "goes under a pool"},
		{app + "tasks:\n  a:\n    pool: app\n    size: 3", 7, "goes under a pool"},
		{user + "    ok_exit: 3", 7, "this adjusts a `command`"},
		{user + "    command: y", 7, "there is already an action"},
	} {
		c.check(t)
	}
}

func TestCheckLooksAtPools(t *testing.T) {
	findings := mustLoad(t, `
pools:
  large: {command: x, size: 50}
  lost: {command: x, dir: nowhere}
jobs:
  mail: {pool: large}
`).Check(t.Context())
	for text, level := range map[string]Level{
		"pool large: a size of 50":                             OK,
		"pool large: Its size is 50, but a node works only 10": Advice,
		"pool lost: its dir":                                   Error,
		"pool lost: Nothing uses it":                           Advice,
	} {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == level && strings.HasPrefix(f.Text, text) }) {
			t.Errorf("there is no %s %q among %v", level, text, findings)
		}
	}
}

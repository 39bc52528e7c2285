package config

import (
	"testing"

	"github.com/belfry-cron/belfry/runner/action"
)

func TestConditionsReachTheirAction(t *testing.T) {
	c := mustLoad(t, `
tasks:
  copy:
    command: rsync a b
    ok_exit: [0, 24]
    ok_if: {output: '^sent \d+ bytes$'}
jobs:
  pay:
    http: {url: "https://shop.example.com/pay", body: payload}
    error_if:
      output: maintenance
      json: {success: false, data: {code: "007"}}
`)
	equal(t, "ok_exit", []int{0, 24}, command(c, 0).OKExit)
	equal(t, "ok_if", &action.Condition{Output: `^sent \d+ bytes$`}, command(c, 0).OKIf)
	equal(t, "http", action.HTTP{
		URL: "https://shop.example.com/pay", Body: action.PayloadBody,
		ErrorIf: &action.Condition{Output: "maintenance", JSON: []byte(`{"success":false,"data":{"code":"007"}}`)},
	}, c.Jobs[0].Action.(action.HTTP))
}

func TestFaultsInConditions(t *testing.T) {
	const (
		shell = "tasks:\n  a:\n    command: x\n"
		web   = "tasks:\n  a:\n    http:\n      url: https://shop.example.com/\n"
		sql   = "sources: {shop: 'sqlite:shop.db'}\ntasks:\n  a:\n    source: shop\n    sql: SELECT 1\n"
	)
	for _, c := range []faultCase{
		{shell + "    ok_if: Done", 4, "write `output` or `json` under it"},
		{shell + "    ok_if: {}", 4, "there is no `output` or `json`"},
		{shell + "    ok_if: {success: true}", 4, "unknown key `success`; write one of: output, json"},
		{shell + "    ok_if: {output: '(?!x)'}", 4, "not a regular expression"},
		{shell + "    ok_if: {output: ''}", 4, "would match any output"},
		{shell + `    error_if: {json: '{"ok": false}'}`, 4, "no quotes around the whole"},
		{shell + "    error_if: {json: {ok:false}}", 4, "a space after the colon"},
		{shell + "    ok_exit: [0, 256]", 4, "not an exit code"},
		{shell + "    ok_exit: 0, 24", 4, "a list such as [0, 24]"},
		{shell + "    ok_exit: []", 4, "the list is empty"},
		{web + "    ok_exit: 24", 5, "this adjusts a `command`"},
		{web + "      ok_if: {output: x}", 5, "goes one level up"},
		{web + "      body: payload", 5, "only an item or a job has a payload"},
		{web + "      body: input\n      method: get", 5, "a GET request has no body"},
		{web + "      body: hello", 5, "not one of: input, payload"},
		{sql + "    ok_if: {output: x}", 6, "`sql` has none"},
	} {
		c.check(t)
	}
}

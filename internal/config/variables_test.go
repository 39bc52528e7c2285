package config

import (
	"strings"
	"testing"
)

const usesVariable = "env_file: .env\ntasks: {a: {command: x, env: {E: '${PASS}'}}}"

func TestEnvFileValues(t *testing.T) {
	for text, want := range map[string]string{
		`PASS=pa$sw0rd$$A1`:                    `pa$sw0rd$$A1`,
		`PASS="pa$SW0RD"`:                      `pa$SW0RD`,
		`PASS='${OTHER} #x \n'`:                `${OTHER} #x \n`,
		`PASS="a\"b\\c\${D}\q"`:                `a"b\c${D}\q`,
		`PASS=a#b`:                             `a#b`,
		`PASS=#ab`:                             `#ab`,
		`PASS=a=b\n'c`:                         `a=b\n'c`,
		`PASS=007 # a comment, it's # fine`:    `007`,
		`PASS="a # b" #comment`:                `a # b`,
		`PASS=`:                                ``,
		"\texport PASS = a b \t\n\n":           `a b`,
		"\ufeffPASS=a\r\n# comment\r\nB=1\r\n": `a`,
		"PASS=\"one\r\ntwo\"\r\n":              "one\ntwo",
		"PASS=a\nPASS=a":                       `a`,
		"UNUSED=${PASS} #x\nPASS=a":            `a`,
	} {
		equal(t, text, want, command(mustLoad(t, usesVariable, ".env", text), 0).Env["E"])
	}
}

func TestEnvFileInDoubtIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"KEY='a\nb'\nPASS=hunter2 #x": ".env:3: PASS has a # that could start a comment",
		"PASS=hunter2${X}":            ".env:1: PASS seems to refer to another variable",
		"A=1\nPASS=\"hunter2$A\"":     ".env:2: PASS seems to refer to another variable",
		"PASS=\"hunter2":              ".env:1: PASS has a quote that is not closed",
		"PASS='hunter2'x":             ".env:1: PASS has a quote that is not closed",
		"PASS=hunter2\nPASS=other":    ".env:2: PASS has another value on line 1",
		"\nPASS: hunter2":             ".env:2: write NAME=value",
		"PASS=hunter2\xe9":            ".env:1: this line holds a control character or is not UTF-8",
	} {
		if got := refusal(t, usesVariable, ".env", text); !strings.HasPrefix(got, want) ||
			strings.Contains(got, "hunter2") || strings.Contains(got, "\n") {
			t.Errorf("%q: got %q, want only %q, and no secret", text, got, want)
		}
	}
}

func TestAVariableWithoutBracesIsNoToken(t *testing.T) {
	for _, text := range []string{"cron_token: $CRON_TOKEN", `api_token: " $hunter2 "`, "api_token: $(API_TOKEN)"} {
		faultCase{text, 1, "only ${NAME} is replaced"}.check(t)
	}
	c := mustLoad(t, "env_file: .env\ncron_token: ${T}\napi_token: a$b", ".env", "T='$dollar'")
	equal(t, "a variable's value", "$dollar", c.CronToken)
	equal(t, "a $ inside", "a$b", c.APIToken)
}

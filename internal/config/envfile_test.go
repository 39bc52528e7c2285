package config

import (
	"strings"
	"testing"
)

func TestEnvFileMayHaveLinesThatBelfryCannotReadAndDoesNotUse(t *testing.T) {
	for _, line := range []string{
		"[database]", "; a comment", "// a comment", "MAIL_FROM: shop", "set -a", "export PASS", "2FA_ISSUER=shop", "=x",
		"# caf\xe9", "CITY=Brno-st\xf8ed", "PROMPT=\x1b[1m", `NAME="never closed`, "KEY=-----BEGIN\nMIIB+x/y==\n-----END",
	} {
		for _, text := range []string{line + "\nPASS=a", "PASS=a\n" + line} {
			equal(t, text, "a", command(mustLoad(t, usesVariable, ".env", text), 0).Env["E"])
		}
	}
}

func TestAnUnreadableLineIsAFaultOnceItsVariableIsUsed(t *testing.T) {
	for text, want := range map[string]string{
		"set PASS=hunter2":                        ".env:1: write NAME=value",
		"PASS hunter2":                            ".env:1: write NAME=value",
		"PASS=a\nPASS+=hunter2":                   ".env:2: write NAME=value",
		"PASS=a\nBELFRY_DATABASE: sqlite:hunter2": ".env:2: write NAME=value",
		"P\x00A\x00S\x00S\x00=\x00a\x00":          ".env:1: this line holds a control character",
	} {
		got := refusal(t, usesVariable, ".env", text)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "hunter2") || strings.Contains(got, "\n") {
			t.Errorf("%q: got %q, want only %q, and no secret", text, got, want)
		}
	}
}

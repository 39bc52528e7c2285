package config

import (
	"strings"
	"testing"
)

func TestLabelsComeFromTheFileOrTheVariable(t *testing.T) {
	const file = "labels: [web1, gpu]\ntasks: {a: {command: 'true', runs_on: gpu}}\njobs: {b: {command: 'true', runs_on: db.lan}}"
	c := mustLoad(t, file)
	equal(t, "labels", []string{"web1", "gpu"}, c.Labels)
	equal(t, "runs_on", "gpu db.lan", c.Tasks[0].RunsOn+" "+c.Jobs[0].RunsOn)

	t.Setenv("BELFRY_LABELS", " web2, exports,")
	equal(t, "labels", []string{"web2", "exports"}, mustLoad(t, file).Labels)
}

func TestBadLabelsAreFaults(t *testing.T) {
	for file, want := range map[string]string{
		"labels: [web/1]": "is not a label",
		"runs_on: web1":   "a node has `labels`",
		"tasks: {a: {command: 'true', runs_on: 'web1, web2'}}": "write one",
		"tasks: {a: {command: 'true', labels: web1}}":          "a task has `runs_on`",
	} {
		if got := refusal(t, file); !strings.Contains(got, want) {
			t.Errorf("%s: the fault is %q, want %q in it", file, got, want)
		}
	}
}

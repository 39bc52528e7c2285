package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestFollowingPrintsEachLineOnceAlsoWhenTheMiddleIsCut(t *testing.T) {
	var stored action.Output
	var written, printed strings.Builder
	earlier := ""
	for round := range 20 {
		for line := range 1000 {
			text := fmt.Sprintf("%d %d %s\n", round, line, strings.Repeat("x", 100))
			written.WriteString(text)
			_, _ = stored.Write([]byte(text))
		}
		later := string(stored.Bytes())
		printed.WriteString(addedOutput(earlier, later))
		earlier = later
	}
	if !strings.Contains(earlier, "bytes cut here") || printed.String() != written.String() {
		t.Errorf("printed %d of %d bytes, with %d stored", printed.Len(), written.Len(), len(earlier))
	}
}

func TestAnEndingSaysNothingTwice(t *testing.T) {
	for want, run := range map[string]task.Run{
		"cancelled by vera":      {Status: task.Cancelled, Code: "cancelled", Message: "cancelled by vera"},
		"cancelled: lock lost":   {Status: task.Cancelled, Code: "cancelled", Message: "lock lost"},
		"error: exit_1: no bank": {Status: task.Failed, Code: "exit_1", Message: "no bank"},
		"ok":                     {Status: task.OK},
	} {
		if got := endingWords(run); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

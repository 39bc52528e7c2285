package views

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

func TestRelativeTimes(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0:                          "just now",
		-59 * time.Second:          "59 s ago",
		5*time.Minute - 1:          "in 5 min",
		-time.Hour + 9*time.Second: "1 h ago",
		day - time.Second:          "in 24 h",
		-7 * day:                   "7 days ago",
	} {
		if got := relative(noon.Add(d), noon); got != want {
			t.Errorf("%v from now reads %q, want %q", d, got, want)
		}
	}
}

func TestSpans(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0:                       "<1 ms",
		340 * time.Millisecond:  "340 ms",
		2540 * time.Millisecond: "2.5 s",
		30 * time.Second:        "30 s",
		90 * time.Second:        "1 min 30 s",
		day:                     "24 h",
		3*day + 2*time.Hour:     "3 days 2 h",
	} {
		if got := span(d); got != want {
			t.Errorf("%v reads %q, want %q", d, got, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for want, run := range map[string]task.Run{
		"1,200 rows changed":                 {Result: []byte(`{"rows_affected":1200}`)},
		"":                                   {Result: []byte(`{"rows_affected":"some"}`)},
		"disk full":                          {Status: task.Failed, Message: "disk full"},
		"It ran recently (3 times in a row)": {Status: task.Skipped, Reason: "ran_recently", Count: 3},
	} {
		if got := outcome(run); got != want {
			t.Errorf("outcome is %q, want %q", got, want)
		}
	}
}

func TestATasksStateLooksPastSkips(t *testing.T) {
	skip := task.Run{Status: task.Skipped}
	running := task.Run{Status: task.Running}
	ok := task.Run{Status: task.OK}
	for _, c := range []struct {
		state  task.State
		parked int
		want   status
	}{
		{task.State{}, 0, statusNeverRun},
		{task.State{Recent: []task.Run{skip, running}, Paused: true}, 0, statusRunning},
		{task.State{Recent: []task.Run{skip, ok}}, 0, statusOK},
		{task.State{Recent: []task.Run{ok}}, 3, statusHasParked},
		{task.State{Recent: []task.Run{skip, {Status: task.Failed}}, Failures: 1}, 3, statusFailing},
	} {
		if got := operator.taskStatus(c.state, c.parked, nil); got != c.want {
			t.Errorf("%+v is %q, want %q", c.state, got.word, c.want.word)
		}
	}
}

func TestDeepJSONIsNotIndented(t *testing.T) {
	deep := strings.Repeat("[", 9999) + strings.Repeat("]", 9999)
	for raw, want := range map[string]string{deep: deep, `{"a":[1.10]}`: "{\n  \"a\": [\n    1.10\n  ]\n}"} {
		if got := indented([]byte(raw)); got != want {
			t.Errorf("got %.40q, %d bytes", got, len(got))
		}
	}
}

package advice

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// wantAdvice expects one sentence for each part, in order, and no other.
func wantAdvice(t *testing.T, got []string, parts ...string) {
	t.Helper()
	if len(got) != len(parts) {
		t.Fatalf("got %q, want sentences with %q", got, parts)
	}
	for i, part := range parts {
		if !strings.Contains(got[i], part) {
			t.Errorf("got %q, want %q in it", got[i], part)
		}
	}
}

func TestForTask(t *testing.T) {
	now := time.Date(2027, 3, 20, 12, 0, 0, 0, time.UTC)
	took := func(d time.Duration, status task.Status, code string) task.Run {
		return task.Run{StartedAt: now, EndedAt: new(now.Add(d)), Status: status, Code: code}
	}
	quick, slow := took(time.Second, task.OK, ""), took(90*time.Second, task.OK, "")
	for name, c := range map[string]struct {
		task    task.Task
		spec    string
		retries []time.Duration
		recent  []task.Run
		want    string
	}{
		"manual":           {want: "no stated frequency"},
		"called by cron":   {recent: []task.Run{{Trigger: task.Manual}, {Trigger: task.Cron}}, want: "add expect with"},
		"only run by hand": {recent: []task.Run{{Trigger: task.Manual}}},

		"guard of a period": {
			task: task.Task{AtMostOncePer: day}, spec: "@daily",
			want: "every other run will be skipped; shorten at_most_once_per, to 20h ",
		},
		"guard under a period": {task: task.Task{AtMostOncePer: 23 * time.Hour}, spec: "@daily"},
		"guard over a short gap": {
			task: task.Task{AtMostOncePer: 3 * time.Hour}, spec: "0 8,10 * * *",
			want: "lasts 3h and the task is due again after 2h",
		},
		"guard of a rare task": {task: task.Task{AtMostOncePer: day}, spec: "0 0 29 2 *"},

		"slow runs": {
			spec: "every 1m", recent: []task.Run{{Status: task.Running}, quick, slow},
			want: "1 of the last 2 runs took longer than the interval of 1m (up to 1m30s)",
		},
		"streaks and crashes": {spec: "every 1m", recent: []task.Run{
			quick, took(time.Hour, task.Skipped, ""), took(time.Hour, task.Failed, "interrupted"),
		}},

		"weekends left out": {
			task: task.Task{Dates: task.Yesterday}, spec: "0 3 * * 1-5",
			want: "up to 3d between runs, some dates never",
		},
		"each month once": {task: task.Task{Dates: task.PreviousMonth}, spec: "@monthly"},
		"a week daily":    {task: task.Task{Dates: task.PreviousWeek}, spec: "@daily", want: "same dates are run again"},
		"until it succeeds": {
			task: task.Task{Dates: task.PreviousWeek, OncePerDate: task.OnceSuccess}, spec: "@daily",
			retries: []time.Duration{time.Hour},
		},
		"idle retries": {
			task: task.Task{OncePerDate: task.OnceAny}, spec: "@daily", retries: []time.Duration{time.Hour},
			want: "or remove retries",
		},

		"budget past the timeout": {task: task.Task{TimeBudget: 2 * time.Hour}, spec: "@daily", want: "timeout of 1h"},
		"budget with no timeout":  {task: task.Task{TimeBudget: 2 * time.Hour, Timeout: action.NoTimeout}, spec: "@daily"},
	} {
		t.Run(name, func(t *testing.T) {
			var s *schedule.Schedule
			if c.spec != "" {
				spec, err := schedule.Parse(c.spec)
				if err != nil {
					t.Fatal(err)
				}
				s = &schedule.Schedule{Spec: spec, Retries: c.retries}
			}
			if got := ForTask(c.task, s, c.recent, now); c.want == "" {
				wantAdvice(t, got)
			} else {
				wantAdvice(t, got, c.want)
			}
		})
	}
}

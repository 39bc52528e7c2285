package withhold_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/withhold"
	"github.com/belfry-cron/belfry/runner/task"
)

type embedded struct{ Run task.Run }

type page struct {
	embedded
	List    []task.Run
	Pair    [1]task.Run
	Pointer *task.Run
	ByName  map[string][]*task.Run
	Next    *page
}

func TestFromReachesEveryValueAndLeavesTheOriginal(t *testing.T) {
	run := task.Run{Status: task.Failed, Code: "declined", Message: "an error", Params: map[string]string{"to": "a param"}}
	original := page{
		embedded: embedded{run},
		List:     []task.Run{run},
		Pair:     [1]task.Run{run},
		Pointer:  &run,
		ByName:   map[string][]*task.Run{"feed": {&run, nil}},
		Next:     &page{Pointer: &run},
	}
	const runs = 6
	viewer := auth.ForUser(auth.User{ID: 1, Role: auth.Viewer})
	for _, tc := range []struct {
		name                  string
		caller                auth.Principal
		errors, codes, params int
	}{
		{"a viewer without errors", viewer.Without(auth.ReadErrors), 0, runs, 0},
		{"a viewer", viewer, runs, 0, 0},
		{"an operator, after them", auth.ForUser(auth.User{ID: 2, Role: auth.Operator}), runs, 0, runs},
	} {
		shown, err := json.Marshal(withhold.From(tc.caller, original))
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range map[string]int{"an error": tc.errors, "error code declined": tc.codes, "a param": tc.params} {
			if got := strings.Count(string(shown), text); got != want {
				t.Errorf("%s sees %q %d times, want %d", tc.name, text, got, want)
			}
		}
	}
}

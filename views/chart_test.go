package views

import (
	"slices"
	"testing"

	"github.com/belfry-cron/belfry/runner/task"
)

func TestOneFailureShowsAmongManyGoodRuns(t *testing.T) {
	got := stack(task.Hour{Failed: 1, OK: 999}, 1000)
	if want := []bar{{0, minBarHeight, Bad}, {minBarHeight, plotHeight - minBarHeight, Good}}; !slices.Equal(got, want) {
		t.Errorf("bars %v, want %v", got, want)
	}
}

func TestTheAxisEndsOnARoundNumber(t *testing.T) {
	for most, want := range map[int]int{0: 2, 3: 4, 20: 20, 21: 30, 67: 70, 201: 300, 1440: 1500} {
		if got := axisTop([]task.Hour{{OK: most}}); got != want {
			t.Errorf("the axis for %d runs ends at %d, want %d", most, got, want)
		}
	}
}

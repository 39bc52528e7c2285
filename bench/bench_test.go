package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

// faultyQueue runs and records the job numbers that it is told to.
type faultyQueue struct {
	ran           *tally
	runs, records []int
}

func (faultyQueue) enqueue(context.Context, []payload) error { return nil }
func (faultyQueue) settle(context.Context) error             { return nil }
func (faultyQueue) close() error                             { return nil }
func (q faultyQueue) work(context.Context) error             { return count(q.ran, q.runs) }
func (q faultyQueue) outcomes(_ context.Context, finished *tally) error {
	return count(finished, q.records)
}

func count(t *tally, numbers []int) error {
	for _, number := range numbers {
		t.add(payload{number})
	}
	return nil
}

func TestDrainRefusesAJobThatIsLostOrRepeated(t *testing.T) {
	for want, q := range map[string]faultyQueue{
		"job number 0 ran 2 times":                      {runs: []int{0, 0}, records: []int{0, 1}},
		"job number 1 ran 0 times":                      {runs: []int{0}, records: []int{0, 1}},
		"job number 0 is recorded as completed 0 times": {runs: []int{0, 1}, records: []int{1}},
		"job number 1 is recorded as completed 2 times": {runs: []int{0, 1}, records: []int{0, 1, 1}},
	} {
		open := func(_ context.Context, _ string, _ int, ran *tally) (queue, error) {
			q.ran = ran
			return q, nil
		}
		_, err := drain{sqlite, open, load{jobs: 2}}.rate(t.Context(), trial{settings: settings{dir: t.TempDir(), shrink: 1}})
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRatioInterleavesItsSidesAndDividesTheirMedians(t *testing.T) {
	var order string
	giving := func(name string, figures ...float64) side {
		return side{name, func(context.Context, trial) (float64, error) {
			order += name
			return figures[strings.Count(order, name)-1], nil
		}}
	}

	got, err := settings{rounds: 3, out: io.Discard}.compare(t.Context(), "s", giving("a", 900, 10, 50), giving("b", 20, 30, 1))
	if err != nil {
		t.Fatal(err)
	}

	if order != "baabba" {
		t.Errorf("measured in the order %s, want baabba", order)
	}
	if got != 2.5 {
		t.Errorf("got a ratio of %v, want 2.5", got)
	}
}

// These write Belfry's tables themselves, so a change of the schema can break them.
func TestBenchmarksOnCopiedRowsStillRun(t *testing.T) {
	s := settings{dir: t.TempDir(), rounds: 1, shrink: 500, out: io.Discard}
	for name, measure := range map[string]func(context.Context, settings, engine) (float64, error){
		"pages": slowestPage, "clogged": cloggedVsClean, "items": itemRun, "retention": workDuringRetention,
	} {
		if got, err := measure(t.Context(), s, sqlite); err != nil || !(got > 0) {
			t.Errorf("%s: got a ratio of %v, %v", name, got, err)
		}
	}
}

func TestAJobThatOvertakesAnotherOfItsGroupIsFound(t *testing.T) {
	seen := func(numbers ...int) error {
		ran := newTally(len(numbers))
		return errors.Join(count(ran, numbers), ran.inOrder(2))
	}
	if err := seen(2, 0, 3, 1); err != nil {
		t.Errorf("groups that are each in order: %v", err)
	}
	const want = "job number 3 overtook the one before it"
	if err := seen(0, 3, 1, 2); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

package main

import (
	"context"
	"strings"
	"testing"
	"time"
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
		_, err := drain{onSQLite, open, 1}.rate(t.Context(), trial{settings: settings{dir: t.TempDir(), jobs: 2}})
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
	r := ratio{name: "a_vs_b", sides: [2]side{giving("a", 900, 10, 50), giving("b", 20, 30, 1)}}

	var out strings.Builder
	if err := r.compare(t.Context(), settings{rounds: 3, timeout: time.Minute}, &out); err != nil {
		t.Fatal(err)
	}

	if order != "baabba" {
		t.Errorf("measured in the order %s, want baabba", order)
	}
	if !strings.HasSuffix(out.String(), "\nratio a_vs_b 2.50\n") {
		t.Errorf("want a ratio of 2.50:\n%s", &out)
	}
}

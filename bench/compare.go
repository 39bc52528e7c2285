package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// A side gives one figure each time it is measured.
type side struct {
	name    string
	measure func(context.Context, trial) (float64, error)
}

// A trial is one side in one round.
type trial struct {
	settings
	name string
}

// compare returns the median figure of a over that of b.
func (s settings) compare(ctx context.Context, unit string, a, b side) (float64, error) {
	sides := [2]side{a, b}
	var figures [2][]float64
	for round := 1; round <= s.rounds; round++ {
		// The sides take turns to go first, so that neither always inherits the other's busy disk.
		for _, i := range []int{round % 2, 1 - round%2} {
			figure, err := sides[i].measure(ctx, trial{s, fmt.Sprintf("%s.%s.%d", s.ratio, sides[i].name, round)})
			if err != nil {
				return 0, fmt.Errorf("%s, round %d: %w", sides[i].name, round, err)
			}
			figures[i] = append(figures[i], figure)
		}
	}
	for i, side := range sides {
		fmt.Fprintf(s.out, "  %-28s %10.2f %s, the median of %.2f\n", side.name, median(figures[i]), unit, figures[i])
	}
	return median(figures[0]) / median(figures[1]), nil
}

// onWorseEngine gives the higher of a ratio's values on MariaDB and on SQLite.
func onWorseEngine(measure func(context.Context, settings, engine) (float64, error)) func(context.Context, settings) (float64, error) {
	return func(ctx context.Context, s settings) (worse float64, _ error) {
		for _, e := range []engine{mariaDB, sqlite} {
			value, err := measure(ctx, s, e)
			if err != nil {
				return 0, fmt.Errorf("on %s: %w", e.name, err)
			}
			fmt.Fprintf(s.out, "  on %s: %.2f\n", e.name, value)
			worse = max(worse, value)
		}
		return worse, nil
	}
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// time says how long f takes, and profiles it on request.
func (t trial) time(f func() error) (time.Duration, error) {
	runtime.GC()
	if t.profiles != "" {
		if err := os.MkdirAll(t.profiles, 0o777); err != nil {
			return 0, err
		}
		file, err := os.Create(filepath.Join(t.profiles, t.name+".prof"))
		if err != nil {
			return 0, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return 0, err
		}
		defer pprof.StopCPUProfile()
	}
	start := time.Now()
	err := f()
	return time.Since(start), err
}

// repeating is a side whose figure is the mean time of f, in milliseconds.
func repeating(name string, times int, f func(context.Context) error) side {
	return side{name, func(ctx context.Context, t trial) (float64, error) {
		took, err := t.time(func() error {
			for range times {
				if err := f(ctx); err != nil {
					return err
				}
			}
			return nil
		})
		return millis(took) / float64(times), err
	}}
}

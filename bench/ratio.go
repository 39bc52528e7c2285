package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// A ratio is the median figure of its first side over that of its second.
type ratio struct {
	name, unit string
	sides      [2]side
}

// A side gives one figure each time it is measured, on a database of its own.
type side struct {
	name    string
	measure func(context.Context, trial) (float64, error)
}

// A trial is one side in one round.
type trial struct {
	settings
	name string
}

func (r ratio) compare(ctx context.Context, s settings, out io.Writer) error {
	var figures [2][]float64
	for round := 1; round <= s.rounds; round++ {
		// The sides take turns to go first, so that neither always inherits the other's busy disk.
		for _, i := range []int{round % 2, 1 - round%2} {
			side := r.sides[i]
			limited, cancel := context.WithTimeout(ctx, s.timeout)
			figure, err := side.measure(limited, trial{s, fmt.Sprintf("%s.%s.%d", r.name, side.name, round)})
			cancel()
			if err != nil {
				return fmt.Errorf("%s, round %d: %w", side.name, round, err)
			}
			figures[i] = append(figures[i], figure)
			fmt.Fprintf(out, "round %-2d %-16s %10.1f %s\n", round, side.name, figure, r.unit)
		}
	}
	for i, side := range r.sides {
		fmt.Fprintf(out, "median   %-16s %10.1f %s\n", side.name, median(figures[i]), r.unit)
	}
	fmt.Fprintf(out, "ratio %s %.2f\n", r.name, median(figures[0])/median(figures[1]))
	return nil
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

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

// Package periods works out the percentiles of durations, in the same way for tasks and job types.
package periods

import (
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/timing"
)

const day = 24 * time.Hour

// Sample is one success.
type Sample struct{ Start, End time.Time }

// Measure returns every period, newest first. read returns a period's newest samples; a zero time is no bound.
func Measure(now time.Time, read func(since, until time.Time) ([]Sample, error)) ([]timing.Period, error) {
	bounds := []time.Time{{}, now.Add(-day), now.Add(-7 * day), {}}
	var periods []timing.Period
	for i, name := range []timing.Name{timing.LastDay, timing.LastWeek, timing.Earlier} {
		samples, err := read(bounds[i+1], bounds[i])
		if err != nil {
			return nil, fmt.Errorf("read durations: %w", err)
		}
		periods = append(periods, summarise(name, samples))
	}
	return periods, nil
}

func summarise(name timing.Name, samples []Sample) timing.Period {
	n := len(samples)
	if n == 0 {
		return timing.Period{Name: name}
	}
	starts := make([]time.Time, n)
	took := make([]time.Duration, n)
	for i, s := range samples {
		starts[i] = s.Start
		took[i] = max(s.End.Sub(s.Start), 0)
	}
	slices.Sort(took)
	return timing.Period{
		Name:   name,
		Count:  n,
		First:  slices.MinFunc(starts, time.Time.Compare),
		Last:   slices.MaxFunc(starts, time.Time.Compare),
		Median: (took[(n-1)/2] + took[n/2]) / 2,
		P95:    took[(95*n+99)/100-1],
	}
}

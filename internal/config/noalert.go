package config

import (
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/job"
)

func (v value) failingAfter() int {
	return convert(v, "a whole number from 1 up, such as 20, or none", orNoAlert(positiveCount))
}

func (v value) alertWait() time.Duration {
	return convert(v, aDuration+", or none", orNoAlert(positiveDuration))
}

// orNoAlert makes parse take the word none too.
func orNoAlert[T int | time.Duration](parse func(string) (T, bool)) func(string) (T, bool) {
	return func(s string) (T, bool) {
		if strings.EqualFold(s, "none") {
			return job.NoAlert, true
		}
		return parse(s)
	}
}

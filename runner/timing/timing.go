// Package timing describes how long a task's runs or a type's jobs take, now and earlier.
package timing

import "time"

// MaxCount is how many of a period's successes are measured: the newest.
const MaxCount = 200

// Name says which period is meant.
type Name string

// The periods, newest first. They do not overlap.
const (
	LastDay  Name = "last_day"  // the last 24 hours
	LastWeek Name = "last_week" // from 7 days to 24 hours ago
	Earlier  Name = "earlier"   // more than 7 days ago
)

// Period is how long the successes of one period took. With a Count of 0 it has only its Name.
type Period struct {
	Name  Name
	Count int
	// First and Last are the earliest and the latest start among them.
	First, Last time.Time
	// P95 is the shortest of their durations that 95% do not exceed.
	Median, P95 time.Duration
}

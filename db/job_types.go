package db

import "time"

// servedFor allows for a `belfry tick` every five minutes.
const servedFor = 7 * time.Minute

// IsServed reports whether some node has lately said that it works the type.
func (t BelfryJobType) IsServed(now time.Time) bool {
	return t.ServedAt != nil && now.Sub(*t.ServedAt) < servedFor
}

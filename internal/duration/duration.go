// Package duration reads lengths of time as Belfry's users write them.
package duration

import (
	"math"
	"regexp"
	"strconv"
	"time"
)

var leadingDays = regexp.MustCompile(`^(\d+(?:\.\d+)?)d(\d.*)?$`)

// Parse reads Go's durations, with days allowed in front: 7d, 1d12h. A negative one is not ok.
func Parse(s string) (d time.Duration, ok bool) {
	var days float64
	if m := leadingDays.FindStringSubmatch(s); m != nil {
		days, _ = strconv.ParseFloat(m[1], 64) // too large a number is +Inf, refused below
		s = "0s" + m[2]
	}
	rest, err := time.ParseDuration(s)
	whole := days * float64(24*time.Hour)
	if err != nil || whole+float64(rest) >= math.MaxInt64 {
		return 0, false
	}
	d = time.Duration(whole) + rest
	return d, d >= 0
}

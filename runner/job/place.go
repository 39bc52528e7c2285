package job

import (
	"cmp"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// A place orders the queue in one number. From the top: a bit for a job that
// is held behind its processing twin, 8 bits of priority, and 53 bits of due
// time in microseconds, which last until the year 2255.
const (
	dueBits = 53
	maxDue  = 1<<dueBits - 1
	held    = 1 << (dueBits + 8)
)

func placeOf(priority int64, due time.Time) int64 {
	return priority<<dueBits | min(max(due.UnixMicro(), 0), maxDue)
}

func priorityAt(place int64) int64 { return (place &^ held) >> dueBits }

func dueAt(place int64) int64 { return place & maxDue }

// nextPriority is the first place behind all of this one's priority.
func nextPriority(place int64) int64 { return (place | maxDue) + 1 }

func inStartOrder(a, b db.QueuedJob) int {
	return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.JobID, b.JobID))
}

func timeOf(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

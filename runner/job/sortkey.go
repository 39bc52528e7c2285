package job

import (
	"cmp"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// A sort key orders the queue in one number, stored in the column `place`. From
// the top it has a bit for a job that waits for its processing twin or for its turn,
// 8 bits of priority, and 53 bits of due time in microseconds, which last until the year 2255.
const (
	dueBits    = 53
	maxDue     = 1<<dueBits - 1
	blockedBit = 1 << (dueBits + 8)
)

func sortKeyOf(priority int64, due time.Time) int64 {
	return priority<<dueBits | min(max(due.UnixMicro(), 0), maxDue)
}

func priorityOf(sortKey int64) int64 { return (sortKey &^ blockedBit) >> dueBits }

func dueOf(sortKey int64) int64 { return sortKey & maxDue }

func isBlocked(sortKey int64) bool { return sortKey >= blockedBit }

func blockedIf(blocked bool, sortKey int64) int64 {
	if blocked {
		return sortKey | blockedBit
	}
	return sortKey
}

// nextPriority is the lowest sort key of the priority after this one's.
func nextPriority(sortKey int64) int64 { return (sortKey | maxDue) + 1 }

func inStartOrder(a, b db.QueuedJob) int {
	return cmp.Or(cmp.Compare(a.SortKey, b.SortKey), cmp.Compare(a.JobID, b.JobID))
}

func timeOf(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

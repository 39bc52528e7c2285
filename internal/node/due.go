package node

import (
	"context"
	"errors"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Step is what one package adds to another's transaction. id is that of the
// run or job that the transaction makes, or 0 if it makes none.
type Step func(ctx context.Context, tx *db.Tx, id int64) error

// ErrNotDue is how a Due's Step says that another node was first.
var ErrNotDue = errors.New("the due time has already been dealt with")

// ErrStaysDue says that a scheduled run has to wait, as for its lock. Nothing was recorded, and the schedule asks again.
var ErrStaysDue = errors.New("the run has to wait")

// Due is what a schedule adds to the request for a run.
type Due struct {
	// Step runs in the transaction that records the start or the skip. Its error undoes that.
	Step Step
	// Follow does so for each later day of the same request.
	Follow Step
	// Restore undoes Step, for a run that its service has kept from its work.
	Restore Step
	// At is since when the run has been due.
	At time.Time
	// WasRefused says that it was tried before and had to wait, with no hold and no service in its way.
	WasRefused bool
	// Days are those on which the schedule was due.
	Days []string
	// RetryOf, in place of Days, is the failed run to run again, with the days that
	// it left. A retry waits for the task's own earlier run instead of being skipped.
	RetryOf int64
	// Retries is how many times the due time has been run before.
	Retries int
	// Warning is shown on the run.
	Warning string
}

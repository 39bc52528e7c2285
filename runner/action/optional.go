package action

import (
	"context"
	"time"
)

// SelfTimed is an action that enforces its own timeout, because the work may
// ask for another. [Run] calls DoWithin in place of Do. A timeout that is not positive is none.
type SelfTimed interface {
	DoWithin(ctx context.Context, in Input, timeout time.Duration) Outcome
}

// Limited is an action that can take only so many calls at once. The queue
// starts no more jobs than that, so none of the node's workers waits for it.
type Limited interface {
	// Capacity is comparable, and equal for actions that share their limit.
	Capacity() Capacity
}

// Capacity says how many calls could start.
type Capacity interface {
	// Available returns at once. It counts the calls that could start now, and begins to make room for
	// as many as are wanted. coming says that more room is on its way.
	Available(wanted int) (ready int, coming bool)
	// Notify sends to c, without blocking, whenever Available may have another answer, until stop is called.
	Notify(c chan<- struct{}) (stop func())
}

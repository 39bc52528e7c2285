package node

import (
	"context"
	"time"
)

// restFactor leaves the database to other work for two thirds of a cleaning.
const restFactor = 2

// A Cleaning is one round of removing old rows, a small batch at a time.
type Cleaning struct {
	// Before is the time by which a row must have ended.
	Before time.Time

	// These are by the host's clock: they pace work and decide no row's fate.
	deadline, restedAt time.Time
}

// Rest comes between two batches. It reports false when the round's time is
// up, and the next round takes what is left.
func (c *Cleaning) Rest(ctx context.Context) bool {
	if time.Now().After(c.deadline) {
		return false
	}
	select {
	case <-ctx.Done():
	case <-time.After(restFactor * time.Since(c.restedAt)):
	}
	c.restedAt = time.Now()
	return ctx.Err() == nil
}

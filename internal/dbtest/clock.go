package dbtest

import (
	"sync/atomic"
	"testing"
	"time"
)

// Clock stands still until a test moves it.
type Clock struct{ nanos atomic.Int64 }

// NewClock starts at noon UTC on Monday 2 March 2026.
func NewClock() *Clock {
	c := &Clock{}
	c.Set(time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC))
	return c
}

// Now is the clock's time.
func (c *Clock) Now() time.Time { return time.Unix(0, c.nanos.Load()).UTC() }

// Set puts the clock to t.
func (c *Clock) Set(t time.Time) { c.nanos.Store(t.UnixNano()) }

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.nanos.Add(int64(d)) }

// Eventually waits for something that another goroutine or process does.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

package job

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// The test would not end while a goroutine is left.
func TestWorkThatBlocksKeepsNoOtherWorkFromStarting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGoroutines()
		defer g.close()
		// The later rounds find fewer idle goroutines than they need, and then more.
		for _, pieces := range []int64{10, 100, 50} {
			var began, ended atomic.Int64
			unblock := make(chan struct{})
			for i := range pieces {
				g.start(func() {
					began.Add(1)
					if i%2 == 0 {
						<-unblock
					}
					ended.Add(1)
				})
			}
			synctest.Wait()
			if began.Load() != pieces || ended.Load() != pieces/2 {
				t.Errorf("of %d pieces, half of which block, %d began and %d ended", pieces, began.Load(), ended.Load())
			}
			close(unblock)
			synctest.Wait()
		}
	})
}

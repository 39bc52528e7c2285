package job

import "sync"

// goroutines does work as if each piece had a goroutine of its own. Quick pieces
// share a few, since a new or long idle one must first grow its stack.
type goroutines struct {
	// toIdle wakes one that has run out of work.
	toIdle chan struct{}

	mu      sync.Mutex
	waiting []func()
	// coming says that a goroutine is on its way to take waiting work. It holds whenever there is some.
	coming bool
}

func newGoroutines() *goroutines { return &goroutines{toIdle: make(chan struct{})} }

// start begins the work after all that was started earlier has begun. It waits for none of it to end.
func (g *goroutines) start(work func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, work)
	g.callAnother()
}

// close ends the goroutines. All work must have begun.
func (g *goroutines) close() { close(g.toIdle) }

// callAnother keeps the promise of coming. The caller holds mu.
func (g *goroutines) callAnother() {
	if g.coming || len(g.waiting) == 0 {
		return
	}
	g.coming = true
	select {
	case g.toIdle <- struct{}{}:
	default:
		go func() {
			g.doWaiting()
			for range g.toIdle {
				g.doWaiting()
			}
		}()
	}
}

func (g *goroutines) doWaiting() {
	g.mu.Lock()
	g.coming = false
	for len(g.waiting) > 0 {
		work := g.waiting[0]
		g.waiting[0] = nil
		g.waiting = g.waiting[1:]
		g.callAnother()
		g.mu.Unlock()
		work()
		g.mu.Lock()
	}
	g.mu.Unlock()
}

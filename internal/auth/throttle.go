package auth

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

// How many wrong passwords one window allows. The limit for a user alone is
// high, so that one stranger cannot lock the real user out.
const (
	throttleWindow    = 5 * time.Minute
	perUserAndAddress = 5
	perAddress        = 20
	perUser           = 100
)

// Throttle limits the guessing of passwords on one node. The zero value is ready.
type Throttle struct {
	mu      sync.Mutex
	windows map[guesser]window
	cleaned time.Time
}

// guesser is a user's password, a network, or the pair of them.
type guesser struct {
	password PasswordID
	network  netip.Prefix
}

type window struct {
	tries int
	ends  time.Time
}

// Try counts an attempt to sign in and returns 0, or refuses it and returns
// how long to wait. Attempts count from their start, so that parallel ones
// cannot slip through; Forgive takes one back.
func (t *Throttle) Try(now time.Time, password PasswordID, from netip.Addr) (wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropEnded(now)
	limits := limitsFor(password, from)
	for who, limit := range limits {
		if w := t.windows[who]; w.tries >= limit {
			wait = max(wait, w.ends.Sub(now))
		}
	}
	if wait > 0 {
		return wait
	}
	for who := range limits {
		w := t.windows[who]
		if !w.ends.After(now) {
			w = window{ends: now.Add(throttleWindow)}
		}
		w.tries++
		t.windows[who] = w
	}
	return 0
}

// Forgive takes back an attempt that turned out not to be a wrong password.
func (t *Throttle) Forgive(password PasswordID, from netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for who := range limitsFor(password, from) {
		if w := t.windows[who]; w.tries > 0 {
			w.tries--
			t.windows[who] = w
		}
	}
}

func (t *Throttle) dropEnded(now time.Time) {
	if t.windows == nil {
		t.windows = map[guesser]window{}
	}
	if now.Sub(t.cleaned) >= throttleWindow {
		t.cleaned = now
		maps.DeleteFunc(t.windows, func(_ guesser, w window) bool { return !w.ends.After(now) })
	}
}

func limitsFor(password PasswordID, from netip.Addr) map[guesser]int {
	// One IPv6 customer holds a whole /64.
	network, _ := from.Unmap().Prefix(min(from.Unmap().BitLen(), 64))
	limits := map[guesser]int{{password: password}: perUser, {network: network}: perAddress}
	// Without an address this is the first key again, and the lower limit holds.
	limits[guesser{password, network}] = perUserAndAddress
	return limits
}

package auth_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
)

func TestThrottleLimits(t *testing.T) {
	for name, tc := range map[string]struct {
		user, address string // %s is the attempt's number, which %.0s drops
		allowed       int
	}{
		"one user from one address":    {"admin%.0s", "192.0.2.1%.0s", 5},
		"many users from one address":  {"user%s", "192.0.2.1%.0s", 20},
		"one user from many addresses": {"admin%.0s", "192.0.2.%s", 100},
		"one user from one IPv6 /64":   {"admin%.0s", "2001:db8::%s", 5},
	} {
		t.Run(name, func(t *testing.T) {
			var throttle auth.Throttle
			start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
			try := func(i int, after time.Duration) time.Duration {
				n := fmt.Sprint(i)
				password := auth.PasswordID(fmt.Sprintf(tc.user, n))
				return throttle.Try(start.Add(after), password, netip.MustParseAddr(fmt.Sprintf(tc.address, n)))
			}
			for i := range tc.allowed {
				if wait := try(i, 0); wait != 0 {
					t.Fatalf("attempt %d must wait %s", i+1, wait)
				}
			}
			if wait := try(tc.allowed, time.Minute); wait != 4*time.Minute {
				t.Errorf("one more attempt waits %s, want 4m", wait)
			}
			if wait := throttle.Try(start, "other", netip.MustParseAddr("198.51.100.1")); wait != 0 {
				t.Errorf("somebody else waits %s", wait)
			}
			if wait := try(tc.allowed, 5*time.Minute); wait != 0 {
				t.Errorf("after the window it still waits %s", wait)
			}
		})
	}
}

func TestRightPasswordsAreNotThrottled(t *testing.T) {
	var throttle auth.Throttle
	now := time.Now()
	from := netip.MustParseAddr("192.0.2.1")
	for i := range 200 {
		if wait := throttle.Try(now, "admin", from); wait != 0 {
			t.Fatalf("sign-in %d must wait %s", i+1, wait)
		}
		throttle.Forgive("admin", from)
	}
}

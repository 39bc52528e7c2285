package alert_test

import (
	"testing"

	"github.com/belfry-cron/belfry/runner/bell"
)

// The mail library does not take 127.0.0.2 for this host, and only Linux has that address ready.
func TestALoginWorksWithoutTLSOnAnotherHost(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		server := startMailServer(t, "127.0.0.2", nil)
		r := s.open(server.alerts())
		s.notify(r, bell.TaskFailed, "a", "a")

		s.after(0, r)

		server.want(1, "ann", "bob", "cy")
	})
}

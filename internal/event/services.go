package event

import (
	"fmt"
	"time"
)

// ServiceDown says that a service's calls have failed as often in a row as its break_after allows.
type ServiceDown struct {
	Service  string
	Failures int64
	Error    string
}

// Notification implements Event.
func (e ServiceDown) Notification() Notification {
	calls := "A call failed"
	if e.Failures > 1 {
		calls = fmt.Sprintf("%d calls in a row failed", e.Failures)
	}
	text := fmt.Sprintf("%s is down, and its work waits until it is back. %s: %s", e.Service, calls, e.Error)
	return Notification{Kind: KindServiceDown, Subject: e.Service, Text: text, Path: servicesPath}
}

// ServiceRecovered says that a service has answered after a ServiceDown.
type ServiceRecovered struct {
	Service string
	DownFor time.Duration
}

// Notification implements Event.
func (e ServiceRecovered) Notification() Notification {
	text := fmt.Sprintf("%s is back after %s, and the work that waited for it goes on.", e.Service, e.DownFor.Round(time.Second))
	return Notification{Kind: KindServiceRecovered, Subject: e.Service, Text: text, Path: servicesPath}
}

const servicesPath = "/services"

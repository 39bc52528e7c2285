package event

import (
	"fmt"
	"strings"
	"time"
)

// NodeLost says that a serving node was declared dead.
type NodeLost struct {
	// Name is the host and the process id.
	Name   string
	Silent time.Duration
}

// Notification implements Event. Its subject is the host, so that the alerts of a node which crashes again and again are grouped.
func (e NodeLost) Notification() Notification {
	host, _, _ := strings.Cut(e.Name, ":")
	text := fmt.Sprintf("Node %s stopped without signing off, and was declared dead after %s of silence.",
		e.Name, e.Silent.Round(time.Second))
	return Notification{Kind: KindNodeLost, Subject: host, Text: text, Path: "/nodes"}
}

package event

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Work is what a queue holds. Its value is stored, and is the noun for one piece of it.
type Work string

// The kinds of work.
const (
	Jobs  Work = "job"
	Items Work = "item"
)

// Queue is a job type or an item queue.
type Queue struct {
	Of   Work
	Name string
}

func (q Queue) path() string {
	if q.Of == Items {
		return "/parked?" + url.Values{"queue": {q.Name}}.Encode()
	}
	return "/jobs?" + url.Values{"type": {q.Name}}.Encode()
}

// QueueFailing says that as many first attempts have failed in a row as failing_after allows.
type QueueFailing struct {
	Queue     Queue
	Failures  int64
	LastError string
}

// Notification implements Event.
func (e QueueFailing) Notification() Notification {
	text := fmt.Sprintf("%d %ss of %s failed in a row. The last error: %s", e.Failures, e.Queue.Of, e.Queue.Name, e.LastError)
	if e.Failures == 1 {
		text = fmt.Sprintf("1 %s of %s failed: %s", e.Queue.Of, e.Queue.Name, e.LastError)
	}
	return Notification{Kind: KindQueueFailing, Subject: e.Queue.Name, Text: text, Path: e.Queue.path()}
}

// QueueWorksAgain says that an attempt has succeeded after a QueueFailing.
type QueueWorksAgain struct {
	Queue    Queue
	Failures int64
}

// Notification implements Event.
func (e QueueWorksAgain) Notification() Notification {
	failed := english.Plural(int(e.Failures), "failed "+string(e.Queue.Of), "")
	text := fmt.Sprintf("%s works again after %s.", e.Queue.Name, failed)
	return Notification{Kind: KindQueueRecovered, Subject: e.Queue.Name, Text: text, Path: e.Queue.path()}
}

// QueueBacklog says that a due job has waited as long as its type's alert_wait allows.
type QueueBacklog struct {
	Type       string
	Due, Now   time.Time
	Pending    int64
	Processing int64
	// Served is false if no node works the type.
	Served bool
}

// Notification implements Event.
func (e QueueBacklog) Notification() Notification {
	waited := strings.TrimSpace(humanize.RelTime(e.Due, e.Now, "", ""))
	if e.Now.Sub(e.Due) < time.Second {
		waited = "under a second"
	}
	text := fmt.Sprintf("A job of %s has waited %s to start: %d pending, %d processing.", e.Type, waited, e.Pending, e.Processing)
	if !e.Served {
		text += " No node works this type."
	}
	path := "/jobs?" + url.Values{"type": {e.Type}, "status": {"pending"}}.Encode()
	return Notification{Kind: KindQueueBacklog, Subject: e.Type, Text: text, Path: path}
}

// QueueCaughtUp says that a QueueBacklog is over.
type QueueCaughtUp struct{ Type string }

// Notification implements Event.
func (e QueueCaughtUp) Notification() Notification {
	text := e.Type + " has caught up with its backlog."
	return Notification{Kind: KindQueueRecovered, Subject: e.Type, Text: text, Path: Queue{Of: Jobs, Name: e.Type}.path()}
}

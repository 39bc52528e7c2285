// Package event is the one writer of notifications. The package in which
// something happens passes a typed event to [Write], in the transaction that
// records what happened, so a crash loses neither without the other.
//
// A new kind of notification changes kinds.go: it defines the kind, and a type
// that says how the event reads and where it leads. The dashboard, the alerts
// and `alerts.mute` take everything from there.
package event

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// Event is something that administrators should hear of.
type Event interface {
	Notification() Notification
}

// Notification is an event in words.
type Notification struct {
	Kind Kind
	// Subject names the task, queue, job type or channel. Alerts are grouped by it.
	Subject string
	Text    string
	// Path is the page in the dashboard that tells more.
	Path string
	// parkedIDs, in place of Path, has the records of the parked items to lead to.
	parkedIDs []int64
}

// Tone says whether a kind is good or bad news.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Kind is the stored name of a kind of notification, of at most 32 characters.
type Kind string

// Traits is what all notifications of a kind share.
type Traits struct {
	// Title heads an alert. Label marks a notification in the dashboard, and is the title unless it is set.
	Title, Label string
	Tone         Tone
	// NeverSent keeps the kind out of alerts. Any other is sent unless it is muted.
	NeverSent bool
	// Unnamed is set if the subject is not the name of a task, a job type, a pool or a service.
	Unnamed bool
}

var (
	kinds  []Kind
	traits = map[Kind]Traits{}
)

func define(kind Kind, t Traits) Kind {
	t.Label = cmp.Or(t.Label, t.Title)
	kinds = append(kinds, kind)
	traits[kind] = t
	return kind
}

// Kinds lists every kind, in the order of kinds.go.
func Kinds() []Kind { return slices.Clone(kinds) }

// Traits also answers for a kind that only a newer node knows.
func (k Kind) Traits() Traits {
	if t, ok := traits[k]; ok {
		return t
	}
	return Traits{Title: string(k), Label: "Notice"}
}

// Write stores the event's notification. It is shown, and becomes an alert, once tx commits.
func Write(ctx context.Context, tx *db.Tx, e Event) error {
	n := e.Notification()
	if err := insert(ctx, tx, n); err != nil {
		return fmt.Errorf("write the notification %s: %w", n.Kind, err)
	}
	return nil
}

func insert(ctx context.Context, tx *db.Tx, n Notification) error {
	row := db.InsertNotificationParams{Kind: string(n.Kind), Subject: n.Subject, Message: n.Text, Path: n.Path, CreatedAt: tx.Now}
	if len(n.parkedIDs) == 1 {
		row.FailureID = n.parkedIDs[0]
		row.Path = pathTo(ItemPrefix, row.FailureID)
	}
	id, err := tx.InsertNotification(ctx, row)
	if err != nil || len(n.parkedIDs) < 2 {
		return err
	}
	if err := tx.InsertNotificationItems(ctx, id, n.parkedIDs); err != nil {
		return err
	}
	return tx.SetNotificationPath(ctx, db.SetNotificationPathParams{ID: id, Path: pathTo(ItemsPrefix, id)})
}

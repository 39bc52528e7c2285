// Package audit records who changed what. An entry's details are typed, and are
// stored as JSON. An entry about jobs or parked items also keeps the id of each.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
)

// The sizes of the columns: in characters, but maxName in bytes.
const (
	maxWho    = 191
	maxAction = 64
	maxTarget = 255
	maxDetail = 1000
	maxName   = 255
)

const noteTimeout = 15 * time.Second

// Change is what somebody did, such as Who "admin", Action "task.pause", Target "shop.feed".
type Change struct {
	Who, Action, Target string
	Details             Details
}

// Log is the audit log of one database.
type Log struct {
	db      *db.DB
	secrets *redact.Secrets
	logger  *slog.Logger
}

// New returns the audit log for a process that is no node.
func New(database *db.DB) *Log {
	return &Log{db: database, logger: slog.Default()}
}

// OfNode returns an audit log that keeps the node's secrets out of its entries.
func OfNode(n *node.Node) *Log {
	return &Log{db: n.DB, secrets: n.Secrets, logger: n.Log}
}

// Add writes an entry. Any text is accepted, and cut to what its column holds.
func (l *Log) Add(ctx context.Context, c Change) error {
	return l.db.Tx(ctx, func(tx *db.Tx) error {
		_, err := l.Insert(ctx, tx, c)
		return err
	})
}

// Note is Add for a change that has already been made. A caller's hang-up does
// not stop it, and a failure goes to the node's log in the entry's place.
func (l *Log) Note(ctx context.Context, c Change) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), noteTimeout)
	defer cancel()
	if err := l.Add(ctx, c); err != nil {
		l.logger.Error("a change is missing from the audit log", "who", c.Who, "action", c.Action,
			"target", l.secrets.Scrub(c.Target), "detail", c.Details.scrubbed(l.secrets).String(), "error", err)
	}
}

// Insert writes an entry in the transaction of its change, and returns its id.
func (l *Log) Insert(ctx context.Context, tx *db.Tx, c Change) (int64, error) {
	target := fit(l.secrets.Scrub(c.Target), maxTarget)
	details := c.Details.scrubbed(l.secrets)
	id, err := tx.InsertAuditEntry(ctx, db.InsertAuditEntryParams{
		Who:       fit(c.Who, maxWho),
		Action:    fit(c.Action, maxAction),
		Target:    target,
		Detail:    fit(details.String(), maxDetail),
		CreatedAt: tx.Now,
	})
	if err != nil {
		return 0, fmt.Errorf("write %s to the audit log: %w", c.Action, err)
	}
	if err := saveDetails(ctx, tx, id, details); err != nil {
		return 0, err
	}
	if target == "" {
		return id, nil
	}
	return id, tx.InsertAuditNames(ctx, []db.BelfryAuditName{{EntryID: id, Name: nameOf(strings.ToLower(target))}})
}

// Update replaces the details of an action that goes on, and adds the records
// that it has changed since. A record that the entry already has is an error.
func (l *Log) Update(ctx context.Context, tx *db.Tx, id int64, details Details, changed []Record) error {
	names := make([]db.BelfryAuditName, len(changed))
	for i, r := range changed {
		names[i] = db.BelfryAuditName{EntryID: id, RecordID: r.ID, Queue: []byte(r.Queue), Name: nameOf(r.Name())}
	}
	if err := tx.InsertAuditNames(ctx, names); err != nil {
		return fmt.Errorf("add records to audit entry %d: %w", id, err)
	}
	details = details.scrubbed(l.secrets)
	if err := tx.SetAuditDetail(ctx, db.SetAuditDetailParams{ID: id, Detail: fit(details.String(), maxDetail)}); err != nil {
		return fmt.Errorf("update audit entry %d: %w", id, err)
	}
	return saveDetails(ctx, tx, id, details)
}

func saveDetails(ctx context.Context, tx *db.Tx, id int64, details Details) error {
	encoded, err := json.Marshal(details)
	if err != nil {
		return err
	}
	if err := tx.SaveAuditDetails(ctx, db.SaveAuditDetailsParams{EntryID: id, Details: encoded}); err != nil {
		return fmt.Errorf("write the details of audit entry %d: %w", id, err)
	}
	return nil
}

func fit(text string, chars int) string {
	return fmt.Sprintf("%.*s", chars, redact.Text([]byte(text)))
}

func nameOf(text string) []byte {
	return []byte(text[:min(len(text), maxName)])
}

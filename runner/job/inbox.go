package job

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/redact"
)

const (
	inboxBatch = 200
	// inboxBytes bounds the payloads of a batch.
	inboxBytes = 4 << 20
	// inboxPeek is the longest payload that comes with the list. A longer one is read by itself.
	inboxPeek = 4096
	// reserved starts the names of Belfry's own types.
	reserved = naming.Reserved
	// invalidType takes the rows whose type is not even a name.
	invalidType = reserved + "invalid"
	// codeInvalid marks a job that was never fit to run, and cannot be retried.
	codeInvalid = "invalid_job"
)

var errRowsGone = errors.New("another node has moved some of the rows")

// EnqueueTx adds jobs inside the caller's transaction, which must be on
// Belfry's own database. They exist if it commits, and get their ids when a
// node moves them out of belfry_inbox.
func (q *Queue) EnqueueTx(ctx context.Context, tx *sql.Tx, reqs ...Request) error {
	b, err := q.check(ctx, reqs)
	if err != nil {
		return err
	}
	for _, r := range b.reqs {
		if !r.ScheduledAt.IsZero() {
			r.Delay = max(r.ScheduledAt.Sub(q.node.DB.Now()), 0)
		}
		row := db.InsertInboxParams{
			Type: r.Type, Payload: sql.NullString{String: string(r.Payload), Valid: true},
			UniqueKey:    sql.NullString{String: r.UniqueKey, Valid: r.UniqueKey != ""},
			OrderKey:     sql.NullString{String: r.OrderKey, Valid: r.OrderKey != ""},
			Label:        sql.NullString{String: r.Label, Valid: r.Label != ""},
			MaxAttempts:  sql.NullInt64{Int64: int64(r.MaxAttempts), Valid: r.MaxAttempts != 0},
			DelaySeconds: sql.NullInt64{Int64: int64(math.Ceil(r.Delay.Seconds())), Valid: true},
		}
		if r.Priority != nil {
			row.Priority = sql.NullInt64{Int64: int64(*r.Priority), Valid: true}
		}
		if err := db.New(tx).InsertInbox(ctx, row); err != nil {
			return fmt.Errorf("write to belfry_inbox: %w", err)
		}
	}
	return nil
}

// moveInbox turns the committed rows of belfry_inbox into jobs, and reports whether
// it left some because of a lock. Each call starts at the first row
// again, or it would miss one that commits late.
func (q *Queue) moveInbox(ctx context.Context) (leftSome bool, err error) {
	for after := int64(math.MinInt64); ; {
		rows, more, err := q.readInbox(ctx, after)
		if err != nil {
			return false, fmt.Errorf("read belfry_inbox: %w", err)
		}
		if len(rows) == 0 {
			return leftSome, nil
		}
		moved, err := q.move(ctx, rows, after)
		if errors.Is(err, errRowsGone) {
			continue
		}
		if err != nil {
			return false, fmt.Errorf("move jobs from belfry_inbox: %w", err)
		}
		q.wakeUp()
		leftSome = leftSome || moved < len(rows)
		if !more {
			return leftSome, nil
		}
		after = rows[len(rows)-1].ID
	}
}

func (q *Queue) readInbox(ctx context.Context, after int64) (rows []db.ListInboxRow, more bool, err error) {
	rows, err = q.node.DB.ListInbox(ctx, db.ListInboxParams{ID: after, Limit: inboxBatch})
	size := 0
	for i := range rows {
		if size > inboxBytes {
			return rows[:i], true, nil
		}
		if len(rows[i].Payload) > inboxPeek {
			rows[i].Payload, err = q.node.DB.GetInboxPayload(ctx, rows[i].ID)
			if ignoreNoRows(err) != nil {
				return nil, false, err
			}
		}
		size += len(rows[i].Payload)
	}
	return rows, len(rows) == inboxBatch, ignoreNoRows(err)
}

// inboxRow is a row of belfry_inbox, as the job that it asks for.
type inboxRow struct {
	db.ListInboxRow
	req   Request
	fault error
}

// move leaves for a later call the rows of a type that is locked, and those
// that must stay behind a row with their order key. The rows are the first with an id above after.
func (q *Queue) move(ctx context.Context, listed []db.ListInboxRow, after int64) (moved int, err error) {
	rows := make([]inboxRow, len(listed))
	names := make([]string, len(listed))
	for i, row := range listed {
		rows[i].ListInboxRow = row
		rows[i].req, rows[i].fault = requestOf(row)
		names[i] = rows[i].req.Type
	}
	types, err := q.ensureTypes(ctx, names)
	if err != nil {
		return 0, err
	}
	types = followRenames(types)
	typeIDs := map[int64]bool{}
	for _, row := range rows {
		typeIDs[types[row.req.Type].ID] = true
	}
	err = q.transactOnTurns(ctx, q.lockAvailable(ctx, typeIDs), func(o *turns) error {
		b := batch{types: types, tx: o.tx.Tx, locked: o.types}
		movable, err := b.movable(ctx, o, rows, after)
		if err != nil {
			return err
		}
		moved = len(movable)
		return q.moveLocked(ctx, b, movable)
	})
	return moved, err
}

// movable returns the rows that this transaction can turn into jobs.
func (b batch) movable(ctx context.Context, o *turns, rows []inboxRow, after int64) (movable []inboxRow, err error) {
	leftKeys := map[string]bool{}
	if slices.ContainsFunc(rows, func(row inboxRow) bool { return row.req.OrderKey != "" }) {
		if err := o.lock(ctx); err != nil && !errors.Is(err, errTurnsBusy) {
			return nil, err
		}
		// An earlier batch may have left rows, and one may have committed since that was read.
		earlier, err := b.tx.ListInboxOrderKeys(ctx, after)
		if err != nil {
			return nil, err
		}
		for _, key := range earlier {
			leftKeys[key.String] = true
		}
	}
	for _, row := range rows {
		key := row.req.OrderKey
		if b.typeOf(row.req) == nil || key != "" && (leftKeys[key] || !o.isLocked) {
			leftKeys[key] = true
			continue
		}
		movable = append(movable, row)
	}
	return movable, nil
}

func (q *Queue) moveLocked(ctx context.Context, good batch, rows []inboxRow) error {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	// Whoever moves a row has locked its type, so those that are there now stay.
	present, err := good.tx.CountInboxRows(ctx, ids)
	if err != nil {
		return err
	}
	if int(present) < len(ids) {
		return errRowsGone
	}
	for _, row := range rows {
		t := good.typeOf(row.req)
		if err := t.Deferred.DeleteInbox(ctx, row.ID); err != nil {
			return err
		}
		fault := cmp.Or(row.fault, row.req.checkFor(t.row))
		if fault == nil {
			good.reqs = append(good.reqs, row.req)
			continue
		}
		bad := Request{Payload: asJSON(row.Payload), Label: row.req.Label}
		// A bad row holds back its key like any failed job, so the rows before it take their turns first.
		if row.req.OrderKey != "" && len(row.req.OrderKey) <= maxKey {
			bad.OrderKey = row.req.OrderKey
			if _, err := good.insert(ctx); err != nil {
				return err
			}
			good.reqs = nil
		}
		if err := t.reject(ctx, bad, q.node.Secrets.Summary("from belfry_inbox: "+fault.Error(), maxMessage)); err != nil {
			return err
		}
	}
	_, err = good.insert(ctx)
	return err
}

func requestOf(row db.ListInboxRow) (Request, error) {
	req := Request{
		Type: strings.ToLower(strings.TrimSpace(row.Type)), Payload: []byte(row.Payload), UniqueKey: row.UniqueKey.String,
		OrderKey: row.OrderKey.String, MaxAttempts: int(row.MaxAttempts.Int64), Delay: delayOf(row.DelaySeconds.Int64),
		// No job is refused for its label.
		Label: fmt.Sprintf("%.*s", maxLabel, redact.Text([]byte(row.Label.String))),
	}
	if row.Priority.Valid {
		req.Priority = new(int(row.Priority.Int64))
	}
	if err := naming.Check(req.Type); err != nil {
		return Request{Type: invalidType, Label: req.Label, OrderKey: req.OrderKey}, err
	}
	return req.checked()
}

// asJSON makes the payload of a bad row fit to store: text that is not JSON becomes a JSON string.
func asJSON(text string) []byte {
	payload := []byte(redact.Text([]byte(text[:min(len(text), maxPayload)])))
	if !json.Valid(payload) {
		payload, _ = json.Marshal(string(payload))
	}
	return payload
}

package job

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/db"
)

const (
	maxPayload = 1 << 20
	maxKey     = 191
	maxLabel   = 191
	maxDelay   = 100 * 365 * 24 * time.Hour
)

// Request asks for a job. What it leaves unset comes from the type.
type Request struct {
	Type string
	// Payload is any JSON of up to 1 MiB: {} unless set.
	Payload json.RawMessage
	// Label says what the job is, such as its PHP class, in up to 191 characters. Lists show it, and a search finds it.
	Label string
	// UniqueKey makes the request return the type's pending job with that key,
	// if there is one. It has up to 191 bytes.
	UniqueKey string
	// OrderKey makes the job wait until each earlier one with that key, of any type, has
	// completed or is cancelled. It has up to 191 bytes. A job cannot also have a unique key.
	OrderKey    string
	Priority    *int
	MaxAttempts int
	// ScheduledAt or Delay says when the job is due: at once unless set.
	ScheduledAt time.Time
	Delay       time.Duration

	// origin is where Decode found the request, such as "line 3".
	origin string
}

// checked returns the request with its payload compacted.
func (r Request) checked() (Request, error) {
	switch {
	case r.Type == "":
		return r, errors.New("type is missing")
	case len(r.UniqueKey) > maxKey:
		return r, fmt.Errorf("unique_key has %d bytes, over the limit of %d", len(r.UniqueKey), maxKey)
	case len(r.OrderKey) > maxKey:
		return r, fmt.Errorf("order_key has %d bytes, over the limit of %d", len(r.OrderKey), maxKey)
	case r.OrderKey != "" && r.UniqueKey != "":
		return r, errors.New("give unique_key or order_key, not both")
	case !utf8.ValidString(r.Label):
		return r, errors.New("label is not UTF-8")
	case utf8.RuneCountInString(r.Label) > maxLabel:
		return r, fmt.Errorf("label has %d characters, over the limit of %d", utf8.RuneCountInString(r.Label), maxLabel)
	case r.MaxAttempts < 0:
		return r, errors.New("max_attempts is at least 1")
	case r.Delay < 0 || r.Delay > maxDelay:
		return r, errors.New("delay_seconds is between 0 and 100 years")
	case !r.ScheduledAt.IsZero() && r.Delay != 0:
		return r, errors.New("give scheduled_at or delay_seconds, not both")
	case !r.ScheduledAt.IsZero() && (r.ScheduledAt.Year() < 1970 || r.ScheduledAt.Year() > 2200):
		return r, errors.New("scheduled_at is between the years 1970 and 2200")
	}
	payload, err := checkedPayload(r.Payload)
	if err != nil {
		return r, err
	}
	r.Payload = payload
	return r, checkPriority(r.Priority)
}

// checkFor refuses a request that its type's settings rule out.
func (r Request) checkFor(t db.BelfryJobType) error {
	if t.IsUnique && r.OrderKey != "" {
		return fmt.Errorf("%s has `unique: true`, so its jobs cannot have an order_key", t.Name)
	}
	return nil
}

// checkedPayload returns it compacted.
func checkedPayload(payload []byte) ([]byte, error) {
	switch {
	case len(payload) > maxPayload:
		return nil, fmt.Errorf("payload is %w", ErrTooLarge)
	case !utf8.Valid(payload):
		return nil, errors.New("payload is not UTF-8")
	case len(bytes.TrimSpace(payload)) == 0:
		return []byte("{}"), nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, payload); err != nil {
		return nil, fmt.Errorf("payload is not JSON: %w", err)
	}
	return compact.Bytes(), nil
}

// blame says which of several requests is at fault.
func (r Request) blame(index, count int, err error) error {
	switch {
	case r.origin != "":
		return fmt.Errorf("%s: %w", r.origin, err)
	case count > 1:
		return fmt.Errorf("job %d: %w", index+1, err)
	}
	return err
}

// row is the job that a checked request asks for.
func (r Request) row(t db.BelfryJobType, now time.Time) db.BelfryJob {
	row := db.BelfryJob{
		TypeID:      t.ID,
		MaxAttempts: int64(r.MaxAttempts),
		UniqueKey:   []byte(r.UniqueKey),
		OrderKey:    []byte(r.OrderKey),
		CreatedAt:   now.UnixMicro(),
		Payload:     r.Payload,
		Label:       r.Label,
	}
	priority := t.Priority
	if r.Priority != nil {
		priority = int64(*r.Priority)
	}
	row.Place = sortKeyOf(priority, cmp.Or(r.ScheduledAt.UTC(), now).Add(r.Delay))
	if t.IsUnique && r.UniqueKey == "" && r.OrderKey == "" {
		row.UniqueKey = fmt.Appendf(nil, "payload:%x", sha256.Sum256(canonical(r.Payload)))
	}
	return row
}

// canonical spells valid JSON with its keys sorted and its numbers as they were.
func canonical(payload []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	sorted, _ := json.Marshal(value)
	return sorted
}

// delayOf clamps seconds to just outside the valid range, so that a huge number cannot overflow into it.
func delayOf(seconds int64) time.Duration {
	return time.Duration(min(max(seconds, -1), int64(maxDelay/time.Second)+1)) * time.Second
}

package failure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

// ErrBadCursor says that an after is not the next of a page of attempts.
var ErrBadCursor = errors.New("after must be the next of the page before")

// Attempt is one try at an item, by a task or by an application's own loop.
type Attempt struct {
	ItemID string `json:"item_id"`
	// Queue is the task's name, or the one that the loop gave.
	Queue string `json:"queue"`
	// RunID is 0 for a loop outside any run.
	RunID   int64         `json:"run_id,omitempty"`
	Status  action.Status `json:"status"`
	Code    string        `json:"code"`
	Message string        `json:"message"`
	// EndedAt is the start of the run for an attempt that the first release recorded.
	EndedAt time.Time `json:"ended_at"`
}

// AttemptFilter picks the attempts at an item that match all of its other set fields.
type AttemptFilter struct {
	// ItemID is compared byte for byte, unless Loose is set.
	ItemID string
	// Loose reads ItemID as a person types it: in any letter case, with spaces
	// around it or # before it, and a binary id also as a UUID or after 0x.
	Loose  bool
	Queue  string
	Status action.Status
	// Since and Until bound EndedAt. Until itself is left out.
	Since, Until time.Time
	// Allows, if set, tells which queues may be listed.
	Allows func(queue string) bool
}

func (f AttemptFilter) matches(a Attempt) bool {
	return (f.Queue == "" || f.Queue == a.Queue) &&
		(f.Status == "" || f.Status == a.Status) &&
		(f.Until.IsZero() || a.EndedAt.Before(f.Until)) &&
		(f.Allows == nil || f.Allows(a.Queue))
}

// attemptKey orders attempts. A reported one has the runID 0, and its row's id as seq.
type attemptKey struct{ endedAt, runID, seq int64 }

func (k attemptKey) compare(other attemptKey) int {
	return cmp.Or(cmp.Compare(k.endedAt, other.endedAt), cmp.Compare(k.runID, other.runID), cmp.Compare(k.seq, other.seq))
}

const cursorFormat = "%d_%d_%d"

func (k attemptKey) cursor() string { return fmt.Sprintf(cursorFormat, k.endedAt, k.runID, k.seq) }

// startOf is the key below which a page starts.
func startOf(f AttemptFilter, after string) (attemptKey, error) {
	key := attemptKey{endedAt: math.MaxInt64}
	if after == "" {
		if !f.Until.IsZero() {
			key.endedAt = f.Until.UnixMicro() + 1
		}
		return key, nil
	}
	if _, err := fmt.Sscanf(after, cursorFormat, &key.endedAt, &key.runID, &key.seq); err != nil || key.cursor() != after {
		return key, ErrBadCursor
	}
	return key, nil
}

type keyedAttempt struct {
	Attempt
	key attemptKey
}

// Attempts returns up to limit attempts at one item, newest first, as far back as retention has kept
// them. A limit of 0 is 100. Pass next as the next after; it is "" at the end.
func (b *Book) Attempts(ctx context.Context, f AttemptFilter, after string, limit int) (attempts []Attempt, next string, err error) {
	before, err := startOf(f, after)
	if err != nil {
		return nil, "", err
	}
	limit = db.ListLimit(limit)
	found, err := b.findAttempts(ctx, f, before, min(limit, math.MaxInt32-1)+1)
	if err != nil {
		return nil, "", fmt.Errorf("list the attempts at an item: %w", err)
	}
	if len(found) > limit {
		found = found[:limit]
		next = found[limit-1].key.cursor()
	}
	attempts = make([]Attempt, len(found))
	for i, a := range found {
		attempts[i] = a.Attempt
	}
	return attempts, next, nil
}

// findAttempts returns at least so many attempts that match, or all that do.
func (b *Book) findAttempts(ctx context.Context, f AttemptFilter, before attemptKey, wanted int) (found []keyedAttempt, err error) {
	ids := []string{f.ItemID}
	if f.Loose {
		if ids, err = b.idsMeantBy(ctx, f.ItemID); err != nil {
			return nil, err
		}
	}
	for size := min(wanted, pageSize); len(found) < wanted; size = pageSize {
		page, err := b.pageOfAttempts(ctx, ids, before, size)
		if err != nil {
			return nil, err
		}
		for _, a := range page {
			if a.EndedAt.Before(f.Since) {
				return found, nil
			}
			if f.matches(a.Attempt) {
				found = append(found, a)
			}
			before = a.key
		}
		if len(page) < size {
			break
		}
	}
	return found, nil
}

// pageOfAttempts merges a page of each id from both tables.
func (b *Book) pageOfAttempts(ctx context.Context, ids []string, before attemptKey, size int) (page []keyedAttempt, _ error) {
	for _, id := range ids {
		if CheckItemID(id) != nil {
			continue
		}
		inRuns, err := b.attemptsInRuns(ctx, id, before, size)
		if err != nil {
			return nil, err
		}
		reported, err := b.reportedAttempts(ctx, id, before, size)
		if err != nil {
			return nil, err
		}
		page = slices.Concat(page, inRuns, reported)
	}
	slices.SortFunc(page, func(a, b keyedAttempt) int { return b.key.compare(a.key) })
	return page[:min(len(page), size)], nil
}

func (b *Book) attemptsInRuns(ctx context.Context, itemID string, before attemptKey, size int) ([]keyedAttempt, error) {
	rows, err := b.node.DB.ListAttemptsInRuns(ctx, db.ListAttemptsInRunsParams{
		ItemID: []byte(itemID), EndedAt: before.endedAt, RunID: before.runID, Seq: before.seq, Limit: int32(size),
	})
	attempts := make([]keyedAttempt, len(rows))
	for i, row := range rows {
		attempts[i].key = attemptKey{endedAt: row.EndedAt, runID: row.RunID, seq: row.Seq}
		attempts[i].Attempt = Attempt{
			ItemID: itemID, Queue: row.Task, RunID: row.RunID, Status: action.Status(row.Status),
			Code: row.Code, Message: row.Message, EndedAt: time.UnixMicro(row.EndedAt).UTC(),
		}
		if row.EndedAt == 0 {
			attempts[i].EndedAt = row.StartedAt
		}
	}
	return attempts, err
}

func (b *Book) reportedAttempts(ctx context.Context, itemID string, before attemptKey, size int) ([]keyedAttempt, error) {
	if before.runID > 0 {
		before.seq = math.MaxInt64
	}
	rows, err := b.node.DB.ListReportedAttempts(ctx, db.ListReportedAttemptsParams{
		ItemID: []byte(itemID), EndedAt: before.endedAt, ID: before.seq, Limit: int32(size),
	})
	attempts := make([]keyedAttempt, len(rows))
	for i, row := range rows {
		attempts[i].key = attemptKey{endedAt: row.EndedAt, seq: row.ID}
		attempts[i].Attempt = Attempt{
			ItemID: itemID, Queue: row.Queue, RunID: row.RunID, Status: action.Status(row.Status),
			Code: row.Code, Message: row.Message, EndedAt: time.UnixMicro(row.EndedAt).UTC(),
		}
	}
	return attempts, err
}

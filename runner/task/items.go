package task

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/source"
)

const (
	defaultBatch       = 10
	defaultItemTimeout = 5 * time.Minute
)

// Items makes a task work through rows of the application's own. One that
// fails is parked, and the batch is filled from the rows behind it.
type Items struct {
	Select Selector
	// Done runs after an item succeeds. If it fails, the item has failed.
	Done action.Action
	// Batch is 10 unless set.
	Batch int
	// Concurrency is how many items are worked on at a time: one unless set.
	Concurrency int
	// Timeout bounds one item: five minutes unless set. [action.NoTimeout] lifts it.
	Timeout time.Duration
	// Backoff is the delay after each failure in a row, the last one repeating:
	// 1m, 5m, 30m, 2h, 24h unless set.
	Backoff []time.Duration
	// ExhaustedAfter is the failure in a row that sends a notification: the 5th unless set.
	ExhaustedAfter int
	// GiveUpAfter is how long an item may answer [action.Later] before that is an error: 24 hours unless set.
	GiveUpAfter time.Duration
	// FailingAfter is how many items must fail their first attempt in a row before
	// a notification: 20 unless set, or [failure.NoAlert].
	FailingAfter int
	// Link is the URL of a row in the application's admin, with {item_id} in it.
	Link string
}

// Item is a row to work on.
type Item struct {
	// ID has 1 to 191 bytes, and is compared exactly.
	ID      string
	Payload json.RawMessage
	// Exact is optional. See [source.Row].
	Exact source.Values
}

// Selection asks a Selector for rows.
type Selection struct {
	// Limit is high enough to see past the parked items.
	Limit  int
	Date   string
	Params map[string]string
}

// Selector yields up to Limit rows that still need work, in the order to do them.
type Selector func(ctx context.Context, s Selection) iter.Seq2[Item, error]

// SelectSQL selects with a query whose first column is the item's id and which
// ends in LIMIT :limit. It may also use :date and the task's params.
func SelectSQL(src *source.Source, query string) Selector {
	return func(ctx context.Context, s Selection) iter.Seq2[Item, error] {
		return func(yield func(Item, error) bool) {
			for row, err := range src.Select(ctx, query, source.Values{"limit": s.Limit, "date": s.Date}.With(s.Params)) {
				if !yield(Item{ID: row.ID, Payload: row.JSON, Exact: row.Exact}, err) {
					return
				}
			}
		}
	}
}

// LinkTo returns Link for one item, or nothing if there is no Link.
func (i *Items) LinkTo(itemID string) string {
	if i == nil {
		return ""
	}
	// Escaped like this it is one value in a path, a query and a fragment alike.
	return strings.ReplaceAll(i.Link, "{item_id}", strings.ReplaceAll(url.QueryEscape(itemID), "+", "%20"))
}

func (i *Items) policy() failure.Policy {
	return failure.Policy{
		Backoff: i.Backoff, ExhaustedAfter: i.ExhaustedAfter, GiveUpAfter: i.GiveUpAfter, FailingAfter: i.FailingAfter,
		NoAttempts: true,
	}
}

func (i *Items) validate() error {
	switch {
	case i.Select == nil:
		return errors.New("items needs a select")
	case i.Batch < 0 || i.Concurrency < 0 || i.ExhaustedAfter < 0 || i.GiveUpAfter < 0:
		return errors.New("batch, concurrency, exhausted_after and give_up_after cannot be negative")
	case i.FailingAfter < failure.NoAlert:
		return errors.New("failing_after cannot be negative; NoAlert turns it off")
	case slices.ContainsFunc(i.Backoff, func(d time.Duration) bool { return d < 0 }):
		return errors.New("a delay in backoff cannot be negative")
	}
	return nil
}

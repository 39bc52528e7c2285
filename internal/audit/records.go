package audit

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/redact"
)

// Records is what an action did to jobs or parked items.
type Records struct {
	// Items is set for parked items.
	Items bool `json:"items,omitempty"`
	// All is set if they were picked by Filter, and not one by one.
	All    bool         `json:"all,omitempty"`
	Filter RecordFilter `json:"filter,omitzero"`
	// Count is how many were changed. First has the first of them, and Log.Records all.
	Count int      `json:"count"`
	First []Record `json:"first,omitempty"`
	// Merged is how many more were merged into a pending twin. Merges has the first of those.
	Merged int     `json:"merged,omitempty"`
	Merges []Merge `json:"merges,omitempty"`
	// Unfinished is set while the action goes on, and Stopped if an error ended it.
	Unfinished bool `json:"unfinished,omitempty"`
	Stopped    bool `json:"stopped,omitempty"`
}

// RecordFilter is the filter of a list of jobs or parked items.
type RecordFilter struct {
	// Group is a job type or a queue.
	Group  string `json:"group,omitempty"`
	Status string `json:"status,omitempty"`
	// CauseText is an error that has the Cause.
	Cause     string `json:"cause,omitempty"`
	CauseText string `json:"cause_text,omitempty"`
	Search    string `json:"search,omitempty"`
}

// Record is a job or a parked item. An item also has its queue and its own id,
// which still mean something once its record is gone.
type Record struct {
	ID     int64  `json:"id"`
	Queue  string `json:"queue,omitempty"`
	ItemID string `json:"item_id,omitempty"`
}

// Name is the id by which people know the record.
func (r Record) Name() string {
	if r.Queue != "" {
		return r.ItemID
	}
	return strconv.FormatInt(r.ID, 10)
}

// Merge names a job and the pending twin that took its place.
type Merge struct {
	ID   int64 `json:"id"`
	Into int64 `json:"into"`
}

// Noun is "job" or "item".
func (r Records) Noun() string {
	if r.Items {
		return "item"
	}
	return "job"
}

// MergeWords is a sentence for each merge, and "" if there is none.
func (r Records) MergeWords() string {
	var sentences []string
	for _, m := range r.Merges {
		sentences = append(sentences, fmt.Sprintf("Job #%d was merged into its pending twin #%d.", m.ID, m.Into))
	}
	if rest := r.Merged - len(r.Merges); rest > 0 {
		sentences = append(sentences, "The Cancelled tab names the twin for "+count(rest, "more job")+".")
	}
	return strings.Join(sentences, " ")
}

func (r Records) words() string {
	words := count(r.Count, r.Noun())
	switch {
	case r.Unfinished:
		words += " so far"
	case r.Stopped:
		words += ", stopped early"
	}
	if r.Merged > 0 {
		words += ". " + r.MergeWords()
	}
	return words
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// Records returns up to limit of the records that an entry changed, from behind the id after.
func (l *Log) Records(ctx context.Context, entryID, after int64, limit int32) ([]Record, error) {
	rows, err := l.db.ListAuditRecords(ctx, db.ListAuditRecordsParams{EntryID: entryID, RecordID: after, Limit: limit})
	if err != nil {
		return nil, fmt.Errorf("list the records of audit entry %d: %w", entryID, err)
	}
	records := make([]Record, len(rows))
	for i, row := range rows {
		records[i] = Record{ID: row.RecordID, Queue: string(row.Queue)}
		if len(row.Queue) > 0 {
			records[i].ItemID = redact.Text(row.Name)
		}
	}
	return records, nil
}

// Changed returns those of ids that the entry has among its records.
func (l *Log) Changed(ctx context.Context, entryID int64, ids []int64) ([]int64, error) {
	changed, err := l.db.ListAuditRecordsAmong(ctx, db.ListAuditRecordsAmongParams{EntryID: entryID, Ids: ids})
	if err != nil {
		return nil, fmt.Errorf("look up the records of audit entry %d: %w", entryID, err)
	}
	return changed, nil
}

package action

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/runner/source"
)

const codeSQL = "sql"

// SQL runs statements in one transaction. Their placeholders are :item_id,
// :date and :payload, then the params, then the payload's top-level fields.
type SQL struct {
	Source     *source.Source
	Statements []string
}

// Do commits or rolls back all the statements. Its result has rows_affected.
func (s SQL) Do(ctx context.Context, in Input) Outcome {
	if s.Source == nil {
		return failure(codeSQL, "the SQL action has no source")
	}
	n, err := s.Source.Exec(ctx, s.Statements, sqlValues(in))
	if err != nil {
		// An item's outcome is printed for it.
		if in.ItemID == "" {
			_, _ = fmt.Fprintln(in.output(), err)
		}
		return failure(codeSQL, err.Error())
	}
	return Outcome{Status: OK, Result: fmt.Appendf(nil, `{"rows_affected":%d}`, n)}
}

// String returns the statements.
func (s SQL) String() string {
	statements := make([]string, len(s.Statements))
	for i, statement := range s.Statements {
		statements[i] = strings.TrimRight(statement, "; \t\r\n")
	}
	return strings.Join(statements, ";\n")
}

func sqlValues(in Input) source.Values {
	values := source.Values{}
	var first json.RawMessage
	dec := json.NewDecoder(bytes.NewReader(in.Payload))
	if open, err := dec.Token(); err == nil && open == json.Delim('{') {
		for name, value, ok := nextField(dec); ok; name, value, ok = nextField(dec) {
			if first == nil {
				first = value
			}
			values[name] = sqlValue(value)
		}
	}
	for name, value := range in.Params {
		values[name] = value
	}

	values["payload"] = nil
	if len(in.Payload) > 0 {
		values["payload"] = string(in.Payload)
	}
	if in.Date != "" {
		values["date"] = in.Date
	}
	// The id binds with the type that it had in its row. As a number, "7" would
	// match "007" and "7up" in a MySQL text column; as text, 7 would match
	// nothing in a SQLite column with no declared type.
	if in.ItemID != "" || string(first) == `""` {
		values["item_id"] = in.ItemID
		if string(first) == in.ItemID && isInteger(in.ItemID) {
			values["item_id"] = json.Number(in.ItemID)
		}
	}
	return values
}

func isInteger(s string) bool {
	_, err := strconv.ParseUint(strings.TrimPrefix(s, "-"), 10, 64)
	return err == nil
}

func sqlValue(value json.RawMessage) any {
	switch value[0] {
	case 'n':
		return nil
	case 't', 'f':
		return value[0] == 't'
	case '{', '[':
		return string(value)
	case '"':
		var s string
		_ = json.Unmarshal(value, &s) // the decoder has checked it
		return s
	}
	return json.Number(value)
}

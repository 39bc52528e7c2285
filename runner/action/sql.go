package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/runner/source"
)

const codeSQL = "sql"

// SQL runs statements in one transaction. Their placeholders are :item_id,
// :date, :payload and :belfry_fence, then the params, then the payload's top-level fields.
type SQL struct {
	Source     *source.Source
	Statements []string
	// NoTransaction runs the statements one by one, as VACUUM and its like need.
	NoTransaction bool
}

// Do runs the statements. Its result has rows_affected, and its error says what stayed done, if anything did.
func (s SQL) Do(ctx context.Context, in Input) Outcome {
	if s.Source == nil {
		return failure(codeSQL, "the SQL action has no source")
	}
	values, fields := sqlValues(in)
	out := s.exec(ctx, values)
	if in.ItemID != "" {
		out.Warning = s.HiddenColumns(fields, in.Params)
	} else if out.Status == Failed {
		// An item's outcome is printed for it.
		_, _ = fmt.Fprintln(in.output(), out.Message)
	}
	return out
}

func (s SQL) exec(ctx context.Context, values source.Values) Outcome {
	exec := s.Source.Exec
	if s.NoTransaction {
		exec = s.Source.ExecEach
	}
	n, err := exec(ctx, s.Statements, values)
	if err != nil {
		return failure(codeSQL, err.Error())
	}
	return Outcome{Status: OK, Result: fmt.Appendf(nil, `{"rows_affected":%d}`, n)}
}

// HiddenColumns warns of those columns of a selection whose names the statements
// use and which a built-in placeholder or a param hides. It returns nothing if there are none.
//
// Deprecated: This is wiring for `belfry check`, and of no use to other programs.
func (s SQL) HiddenColumns(columns []string, params map[string]string) string {
	var warnings []string
	for i, column := range columns {
		meaning := builtInPlaceholders[column]
		if _, isParam := params[column]; isParam && meaning == "" {
			meaning = "the param"
		}
		isID := i == 0 && column == "item_id"
		if meaning != "" && !isID && s.uses(column) {
			warnings = append(warnings, fmt.Sprintf(
				"the column %[1]s is hidden, since :%[1]s is %[2]s; select it as `%[1]s AS row_%[1]s` and write :row_%[1]s",
				column, meaning))
		}
	}
	return strings.Join(warnings, "; ")
}

var builtInPlaceholders = map[string]string{
	"date":         "the run's date",
	"payload":      "the whole row as JSON",
	"item_id":      "the first column",
	"belfry_fence": "the run's fence",
}

func (s SQL) uses(placeholder string) bool {
	return slices.ContainsFunc(s.Statements, func(statement string) bool {
		names, _ := s.Source.Placeholders(statement) // running it reports the error
		return slices.Contains(names, placeholder)
	})
}

// String returns the statements.
func (s SQL) String() string {
	statements := make([]string, len(s.Statements))
	for i, statement := range s.Statements {
		statements[i] = strings.TrimRight(statement, "; \t\r\n")
	}
	return strings.Join(statements, ";\n")
}

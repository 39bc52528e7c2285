package advice

import "github.com/belfry-cron/belfry/runner/action"

// ForSQL advises on an action if it is SQL, and otherwise returns nothing.
func ForSQL(a action.Action) string {
	sql, ok := a.(action.SQL)
	if !ok || sql.Source == nil || sql.NoTransaction {
		return ""
	}
	return sql.Source.TransactionAdvice(sql.Statements)
}

package source

import "slices"

// mysqlSessionWords are the ways in which a statement on rows can reach its session.
var mysqlSessionWords = []string{
	"@", "GET_LOCK", "LAST_INSERT_ID", "FOUND_ROWS", "ROW_COUNT", "LASTVAL", "CURRVAL", "PREVIOUS",
}

var maintenanceVerbs = []string{"OPTIMIZE", "ANALYZE", "CHECK", "REPAIR"}

func (mysqlDialect) classify(w words) traits {
	return traits{
		verb:          w.at(0),
		usesSession:   !w.onlyRows() || w.has(mysqlSessionWords...),
		reportsInRows: isMaintenance(w),
		effect:        mysqlEffect(w),
	}
}

func isMaintenance(w words) bool {
	if w.is(0, "ALTER") {
		partition := slices.Index(w, "PARTITION")
		return partition > 0 && w.is(partition-1, maintenanceVerbs...)
	}
	if w.is(0, "CACHE", "LOAD") {
		return w.is(1, "INDEX")
	}
	// MariaDB also has ANALYZE SELECT, which explains a query.
	return w.is(0, maintenanceVerbs...) && w.is(1, "TABLE", "TABLES", "VIEW", "LOCAL", "NO_WRITE_TO_BINLOG")
}

// mysqlEffect follows the servers' lists of statements that cause an implicit commit.
func mysqlEffect(w words) effect {
	switch w.at(0) {
	case "ALTER", "RENAME", "TRUNCATE", "GRANT", "REVOKE", "LOCK", "FLUSH", "RESET", "INSTALL", "UNINSTALL", "COMMIT":
		return commits
	case "CREATE", "DROP":
		if w.is(1, "TEMPORARY", "PREPARE") || w.is(3, "TEMPORARY") { // CREATE OR REPLACE TEMPORARY
			return noEffect
		}
		return commits
	case "BEGIN", "START":
		if w.is(1, "", "WORK", "TRANSACTION") {
			return begins
		}
	case "ROLLBACK":
		if !w.has("TO") {
			return rollsBack
		}
	case "SET":
		return autocommitEffect(w)
	}
	if isMaintenance(w) {
		return commits
	}
	return noEffect
}

func autocommitEffect(w words) effect {
	name := slices.Index(w, "AUTOCOMMIT")
	switch {
	case name < 0:
		return noEffect
	case w.is(name+1, "0", "OFF", "FALSE"):
		return autocommitOff
	case w.is(name+1, "1", "ON", "TRUE"):
		return autocommitOn
	}
	return noEffect
}

// Package migrations holds the schema, one folder an engine with the same
// numbers in each. It is not API. A released migration is never edited.
package migrations

import "embed"

// Files has the folders mysql and sqlite.
//
//go:embed mysql/*.sql sqlite/*.sql
var Files embed.FS

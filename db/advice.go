package db

import (
	"context"
	"strings"
)

// ServerSettings returns those of the named variables that a MySQL server has,
// as Belfry's connections see them.
func (d *DB) ServerSettings(ctx context.Context, names ...string) (map[string]string, error) {
	args := make([]any, len(names))
	for i, name := range names {
		args[i] = name
	}
	query := "SHOW VARIABLES WHERE Variable_name IN (''" + strings.Repeat(", ?", len(names)) + ")"
	rows, err := d.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	settings := map[string]string{}
	for rows.Next() {
		var name, value string
		if err := rows.Scan(&name, &value); err != nil {
			return nil, err
		}
		settings[name] = value
	}
	return settings, rows.Err()
}

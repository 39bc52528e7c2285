package config

import (
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/rename"
)

// renames has the names of one section, and where each says renamed_from.
type renames struct {
	names rename.Names
	keys  []renameKey
}

type renameKey struct {
	name string
	at   value
}

// field is the key renamed_from of the entry with this name, which it reads into old.
func (r *renames) field(name string, old *string) field {
	if r.names == nil {
		r.names = rename.Names{}
	}
	r.names[name] = ""
	return field{"renamed_from", func(v value) {
		*old = v.text()
		if err := (rename.Pair{Old: *old, New: name}).Validate(); err != nil {
			v.fault(err.Error())
			return
		}
		r.names[name] = *old
		r.keys = append(r.keys, renameKey{name: name, at: v})
	}}
}

// check follows the last entry.
func (r *renames) check() {
	for _, key := range r.keys {
		if err := r.names.Conflict(key.name); err != nil {
			key.at.fail("%v", err)
		}
	}
}

// RenameAdvice names the tasks and job types that look renamed, but lack renamed_from.
func (c *Config) RenameAdvice(ctx context.Context, database *db.DB) (all []string, err error) {
	tasks, err := advice.ForTaskRenames(ctx, database, c.Tasks)
	if err != nil {
		return nil, err
	}
	for _, r := range tasks {
		all = append(all, "task "+r.Name+": "+r.Sentence)
	}
	types, err := advice.ForJobRenames(ctx, database, c.Jobs)
	for _, r := range types {
		all = append(all, "job type "+r.Name+": "+r.Sentence)
	}
	return all, err
}

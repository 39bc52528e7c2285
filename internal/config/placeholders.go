package config

import (
	"slices"
)

// placeholders are the names that a run or a job can fill in an action's URL or SQL.
type placeholders struct {
	names []string
	// payload is set when there is one. SQL can then name its fields too, and
	// only the database knows what those are.
	payload bool
	job     bool
}

func (p placeholders) with(name string) placeholders {
	p.names = append(slices.Clone(p.names), name)
	return p
}

func (p placeholders) withItem() placeholders {
	p.payload = true
	return p.with("item_id")
}

// reportUnknown records a fault at v for a name that is not among p. written is how the file spells it.
func (p placeholders) reportUnknown(v value, name, written string) {
	match, similar := closest(name, p.names)
	switch {
	case similar:
		v.fail("nothing supplies %s; did you mean `%s`?", written, match)
	case p.job:
		v.fail("nothing supplies %s; a job's payload travels in the request's body, and the URL can hold only {job_id}", written)
	case name == "item_id", name == "payload", name == "job_id", name == "limit":
		v.fail("nothing supplies %s here; %s", written, suggest("", p.names))
	default:
		v.fail("nothing supplies %s; declare it under `params:`, or %s", written, suggest("", p.names))
	}
}

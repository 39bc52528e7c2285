package config

import (
	"slices"
)

// supply is what a run or a job can put into an action's placeholders.
type supply struct {
	names []string
	// payload is set when there is one. SQL can then name its fields too, and
	// only the database knows what those are.
	payload bool
	job     bool
}

func (s supply) with(name string) supply {
	s.names = append(slices.Clone(s.names), name)
	return s
}

func (s supply) withItem() supply {
	s.payload = true
	return s.with("item_id")
}

// lacks reports at v that nothing supplies the placeholder, which is spelled as written.
func (s supply) lacks(v value, name, written string) {
	switch match, ok := closest(name, s.names); {
	case ok:
		v.fail("nothing supplies %s; did you mean `%s`?", written, match)
	case s.job:
		v.fail("nothing supplies %s; a job's payload travels in the request's body, and the URL can hold only {job_id}", written)
	case name == "item_id", name == "payload", name == "job_id", name == "limit":
		v.fail("nothing supplies %s here; %s", written, suggest("", s.names))
	default:
		v.fail("nothing supplies %s; declare it under `params:`, or %s", written, suggest("", s.names))
	}
}

// Package naming holds the one rule for the names of tasks, job types, queues and sources.
package naming

import (
	"fmt"
	"regexp"
	"strings"
)

const maxLength = 150

// Reserved starts the names of what is Belfry's own, such as the job types that send alerts.
const Reserved = "belfry."

var pattern = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// Check says why a name cannot be used.
func Check(name string) error {
	switch {
	case !pattern.MatchString(name):
		return fmt.Errorf("%.200q is not a valid name: use lower-case letters, digits, _ and -, in parts joined by dots", name)
	case len(name) > maxLength:
		return fmt.Errorf("a name has at most %d characters, and %.20s… has %d", maxLength, name, len(name))
	case strings.HasPrefix(name, Reserved):
		return fmt.Errorf("names that start with belfry. are reserved: rename %s", name)
	}
	return nil
}

// ReservedParams are what Belfry itself puts into a trigger's query, a URL or SQL.
var ReservedParams = []string{"token", "date", "wait", "limit", "item_id", "job_id", "payload"}

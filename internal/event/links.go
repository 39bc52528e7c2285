package event

import "strconv"

// The pages that notifications lead to. An id or a name follows each prefix.
// Readers go by these to leave out a link to something that has been removed.
const (
	TaskPrefix = "/tasks/"
	RunPrefix  = "/runs/"
	JobPrefix  = "/jobs/"
	ItemPrefix = "/parked/"
	// ItemsPrefix is followed by the notification's own id.
	ItemsPrefix = "/parked?notification="
)

func pathTo(prefix string, id int64) string { return prefix + strconv.FormatInt(id, 10) }

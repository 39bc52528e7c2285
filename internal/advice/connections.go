package advice

import (
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// ForBound compares a process's bound with the limit of its server, which is 0 if there is none.
func ForBound(bound, limit int) []string {
	switch {
	case limit == 0 || bound <= limit/2:
		return nil
	case limit/2 < db.MinConnections:
		return []string{fmt.Sprintf("The server takes only %d connections, and one Belfry process may need %d; "+
			"raise its max_connections or max_user_connections.", limit, bound)}
	}
	return []string{fmt.Sprintf("max_connections is %d, over half of the %d that the server takes, "+
		"so Belfry can keep the application out; set it to %d or less.", bound, limit, limit/2)}
}

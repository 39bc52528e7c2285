package db

import "fmt"

// A process divides its bound on a MySQL server into shares, so that no kind of
// work can take the connection that another kind needs in order to end:
//
//	1     the heartbeat and the renewal of locks' rows
//	1     the live layer of all locks
//	2-16  Belfry's tables; writes leave one of them to reads
//	1     short errands on sources, such as the KILL of a statement
//	rest  sources; app locks and open selects together hold at most half
//
// A server that has only sources needs none of the first three.
const (
	nodeConnections     = 2
	minTableConnections = 2
	maxTableConnections = 16
	errandConnections   = 1
	minSourceShare      = 2

	// MinConnections is the smallest bound that gives each share its least.
	MinConnections = nodeConnections + minTableConnections + errandConnections + minSourceShare

	// spareConnections is what the default bound has beyond one for each worker.
	spareConnections = 30
)

// Bound says how many connections a process may open to each MySQL server.
type Bound struct {
	// Max is the bound. If it is 0, the bound follows from Workers and the server's limit.
	Max     int
	Workers int
}

// Validate refuses a bound at which work could not go on.
func (b Bound) Validate() error {
	if b.Max != 0 && b.Max < MinConnections {
		return fmt.Errorf("max_connections is %d, and Belfry needs at least %d", b.Max, MinConnections)
	}
	return nil
}

// On returns the bound on a server that takes limit connections. A limit of 0 is none.
func (b Bound) On(limit int) int {
	if b.Max > 0 {
		return b.Max
	}
	bound := b.Workers + spareConnections
	if limit > 0 {
		bound = min(bound, limit/2)
	}
	return max(bound, MinConnections)
}

func tableShare(bound int) int {
	return min((bound-nodeConnections-errandConnections)/2, maxTableConnections)
}

func sourceShare(bound int, hasTables bool) int {
	if hasTables {
		return bound - nodeConnections - tableShare(bound) - errandConnections
	}
	return bound - errandConnections
}

// MaxConnections is the bound on this database's MySQL server.
func (d *DB) MaxConnections() int { return d.options.Bound.On(d.ServerLimit()) }

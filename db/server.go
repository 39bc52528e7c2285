package db

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"sync"

	"github.com/belfry-cron/belfry/internal/turns"
)

// server is a MySQL server as this whole process uses it, whatever the address or the account.
type server struct {
	// name is the host and port, or the socket, by which it was first reached.
	name string
	// limit is how many connections it takes, or 0. process.mu guards it.
	limit int

	sources, errands share
	// holds are for the connections of sources that stay taken while other work goes on.
	holds turns.Queue
}

// process has what the bound is counted over. A source is opened without a runner, so no runner can own this.
var process = struct {
	mu sync.Mutex
	// databases are the open ones, each with its server, or nil on SQLite.
	databases             map[*DB]*server
	byAddress, byIdentity map[string]*server
	// meeting lets one caller at a time find out which server is at an address.
	meeting map[string]*sync.Mutex
}{
	databases:  map[*DB]*server{},
	byAddress:  map[string]*server{},
	byIdentity: map[string]*server{},
	meeting:    map[string]*sync.Mutex{},
}

// meetServer asks which server is at an address, so that two names for one server share its bound.
func meetServer(ctx context.Context, address string, pool *sql.DB) (*server, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	var identity string
	var limit, accountLimit int
	row := conn.QueryRowContext(ctx,
		"SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir), @@max_connections, @@max_user_connections")
	// A proxy that does not know these variables counts as a server with no limit.
	if err := row.Scan(&identity, &limit, &accountLimit); IsUnavailable(err) || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	if accountLimit > 0 && (limit <= 0 || accountLimit < limit) {
		limit = accountLimit
	}
	identity = cmp.Or(identity, address)

	process.mu.Lock()
	defer process.mu.Unlock()
	s := process.byIdentity[identity]
	if s == nil {
		s = &server{name: address}
		s.errands.resize(errandConnections)
		process.byIdentity[identity] = s
	}
	process.byAddress[address] = s
	s.limit = limit
	s.resize()
	return s, nil
}

// serverAt is meetServer, unless the address has been met.
func serverAt(ctx context.Context, address string, pool *sql.DB) (*server, error) {
	process.mu.Lock()
	meeting := cmp.Or(process.meeting[address], new(sync.Mutex))
	process.meeting[address] = meeting
	process.mu.Unlock()

	meeting.Lock()
	defer meeting.Unlock()
	process.mu.Lock()
	known := process.byAddress[address]
	process.mu.Unlock()
	if known != nil {
		return known, nil
	}
	return meetServer(ctx, address, pool)
}

// resize gives sources what the strictest open database leaves them. The caller holds process.mu.
func (s *server) resize() {
	var sizes []int
	for d, home := range process.databases {
		sizes = append(sizes, sourceShare(d.options.Bound.On(s.limit), home == s))
	}
	size := sourceShare(Bound{}.On(s.limit), false)
	if len(sizes) > 0 {
		size = slices.Min(sizes)
	}
	s.sources.resize(size)
	s.holds.Resize(size / 2)
}

func (s *server) connectionLimit() int {
	if s == nil {
		return 0
	}
	process.mu.Lock()
	defer process.mu.Unlock()
	return s.limit
}

// enforceBound makes d's bound hold for the sources of this process, until liftBound.
func (d *DB) enforceBound() {
	process.mu.Lock()
	defer process.mu.Unlock()
	process.databases[d] = d.server
	resizeServers()
}

func (d *DB) liftBound() {
	process.mu.Lock()
	defer process.mu.Unlock()
	delete(process.databases, d)
	resizeServers()
}

func resizeServers() {
	for _, s := range process.byIdentity {
		s.resize()
	}
}

// ServerLimit is how many connections the MySQL server takes from this account. It is 0 if there is no limit.
func (d *DB) ServerLimit() int { return d.server.connectionLimit() }

// SourceUse says, for each MySQL server by its address, how sources use their share of the bound.
func SourceUse() map[string]turns.Use {
	process.mu.Lock()
	servers := slices.Collect(maps.Values(process.byIdentity))
	process.mu.Unlock()
	uses := map[string]turns.Use{}
	for _, s := range servers {
		if s.sources.hasPools() {
			use := s.sources.turns.Use()
			use.Waiting += s.holds.Use().Waiting
			uses[s.name] = use
		}
	}
	return uses
}

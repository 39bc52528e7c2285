package dbtest

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"
)

// Pair is two private servers, of which one replicates the other.
type Pair struct {
	t               testing.TB
	dialect         replicationDialect
	writer, replica *Server
}

// A replicationDialect is how MariaDB or MySQL replicates by global transaction ids.
type replicationDialect struct {
	flags []string
	// follow takes the writer's port.
	follow []string
	// position reads how far a server has written, and await gives 0 once a replica is there.
	position, await string
}

var (
	mariaDBReplication = replicationDialect{
		flags: []string{"--log-slave-updates", "--binlog-format=ROW"},
		follow: []string{
			"SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos",
			"CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = {port}, MASTER_USER = 'root', " +
				"MASTER_CONNECT_RETRY = 1, MASTER_USE_GTID = slave_pos",
		},
		position: "SELECT @@gtid_binlog_pos",
		await:    "SELECT MASTER_GTID_WAIT(?, 1)",
	}
	mySQLReplication = replicationDialect{
		flags: []string{"--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--performance-schema=OFF"},
		follow: []string{
			"CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {port}, SOURCE_USER = 'root', " +
				"SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 1000, SOURCE_AUTO_POSITION = 1",
		},
		position: "SELECT @@gtid_executed",
		await:    "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)",
	}
)

// pairUser has no privilege that overrides read_only.
const pairUser = "app"

// StartPair starts a writer and its replica, as StartServer does.
func StartPair(t testing.TB) *Pair {
	t.Helper()
	p := &Pair{t: t, dialect: mariaDBReplication}
	if os.Getenv("BELFRY_TEST_MYSQLD") != "" {
		p.dialect = mySQLReplication
	}
	start := func(id int) *Server {
		flags := []string{fmt.Sprint("--server-id=", id), "--log-bin=binlog", "--relay-log=relay", "--log-bin-trust-function-creators"}
		return StartServer(t, append(flags, p.dialect.flags...)...)
	}
	p.writer = start(1)
	p.replica = start(2)
	p.replica.exec("SET GLOBAL read_only = 1")
	p.follow()
	p.writer.exec("CREATE USER " + pairUser + "@localhost")
	return p
}

// Writer is the server that takes writes at present.
func (p *Pair) Writer() *Server { return p.writer }

// NewDatabase creates an empty database, and returns its address on the writer for a user whom read_only stops.
func (p *Pair) NewDatabase() string {
	p.t.Helper()
	address := p.writer.NewDatabase()
	p.writer.exec("GRANT ALL ON " + strings.TrimPrefix(address, p.writer.url) + ".* TO " + pairUser + "@localhost")
	return strings.Replace(address, "root@", pairUser+"@", 1)
}

// FailOver makes the writer read-only, waits until the replica has all that it
// wrote, swaps their parts, and sends the links' new connections to the new writer.
func (p *Pair) FailOver(links ...*Proxy) {
	p.t.Helper()
	// The first wait keeps the time without a writer short.
	p.awaitReplica()
	p.writer.stopWrites()
	p.awaitReplica()
	p.replica.exec("STOP REPLICA")
	p.replica.exec("RESET REPLICA ALL")
	p.writer, p.replica = p.replica, p.writer
	p.follow()
	p.writer.exec("SET GLOBAL read_only = 0")
	for _, link := range links {
		link.Redirect(p.t, p.writer.url)
	}
}

func (p *Pair) awaitReplica() {
	p.t.Helper()
	position := p.writer.value(p.dialect.position)
	Eventually(p.t, "the replica to catch up", func() bool { return p.replica.value(p.dialect.await, position) == "0" })
}

func (p *Pair) follow() {
	p.t.Helper()
	writer, err := url.Parse(p.writer.url)
	if err != nil {
		p.t.Fatal(err)
	}
	for _, statement := range p.dialect.follow {
		p.replica.exec(strings.ReplaceAll(statement, "{port}", writer.Port()))
	}
	p.replica.exec("START REPLICA")
}

// stopWrites kills connections that are in the way, as failover tools do. The change waits for running statements
// and holds up new ones, so it is stuck while one waits for a row that an open transaction has locked.
func (s *Server) stopWrites() {
	s.t.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := s.admin.Exec("SET GLOBAL read_only = 1")
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if err != nil {
				s.t.Fatalf("make the server read-only: %v", err)
			}
			return
		case <-time.After(500 * time.Millisecond):
			s.KillConnections()
		}
	}
}

func (s *Server) exec(statement string) {
	s.t.Helper()
	if _, err := s.admin.Exec(statement); err != nil {
		s.t.Fatalf("%s: %v", statement, err)
	}
}

func (s *Server) value(query string, args ...any) (value string) {
	s.t.Helper()
	if err := s.admin.QueryRow(query, args...).Scan(&value); err != nil {
		s.t.Fatalf("%s: %v", query, err)
	}
	return value
}

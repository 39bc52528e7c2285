package dbtest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Server is a database server that belongs to one test, which may therefore
// kill it or give it settings that would upset others.
type Server struct {
	t       testing.TB
	dir     string
	url     string // an address that lacks only the database
	admin   *sql.DB
	program string
	flags   []string

	process *os.Process   // nil while the server is down
	exited  chan struct{} // closed once process has ended
}

// StartServer starts a server with the given extra flags, such as
// "--wait-timeout=2", and stops it when the test ends. It is MariaDB, or the
// MySQL whose mysqld BELFRY_TEST_MYSQLD names. It takes a few seconds, so tests
// that can share a server use MySQL instead.
func StartServer(t testing.TB, flags ...string) *Server {
	t.Helper()
	SkipIfShort(t)
	dir := t.TempDir()
	common := []string{
		"--no-defaults",
		"--datadir=" + filepath.Join(dir, "data"),
		"--tmpdir=" + dir,
		"--innodb-buffer-pool-size=32M",
		// Commits survive the death of the process without waiting for the disk.
		"--innodb-flush-log-at-trx-commit=2",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	var install *exec.Cmd
	program := os.Getenv("BELFRY_TEST_MYSQLD")
	if program != "" {
		// The X plugin would listen on a fixed port of every interface.
		common = append(common, "--innodb-redo-log-capacity=16M", "--sync-binlog=0", "--loose-mysqlx=OFF")
		install = exec.Command(program, slices.Concat(common, []string{"--initialize-insecure"})...)
	} else {
		program = "mariadbd"
		for _, needed := range []string{program, "mariadb-install-db"} {
			if _, err := exec.LookPath(needed); err != nil {
				Skip(t, needed+" is not on PATH; make test installs it")
			}
		}
		common = append(common, "--innodb-log-file-size=8M", "--debug-no-sync")
		install = exec.Command("mariadb-install-db",
			slices.Concat(common, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})...)
	}
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", install.Path, err, out)
	}

	port := unusedServerPort(t)
	url := "mysql://root@127.0.0.1:" + port + "/"
	s := &Server{
		t:       t,
		program: program,
		dir:     dir,
		url:     url,
		admin:   Pool(t, url+"information_schema"),
		flags:   slices.Concat(common, []string{"--bind-address=127.0.0.1", "--port=" + port, "--socket=socket"}, flags),
	}
	t.Cleanup(s.Kill)
	s.Start()
	return s
}

// NewDatabase creates an empty database and returns its address.
func (s *Server) NewDatabase() string {
	s.t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	if _, err := s.admin.Exec("CREATE DATABASE " + name + " CHARACTER SET utf8mb4"); err != nil {
		s.t.Fatalf("create a database: %v", err)
	}
	return s.url + name
}

// KillConnections ends every connection to a database of NewDatabase, as an
// administrator's KILL does, and counts them.
func (s *Server) KillConnections() (killed int) {
	s.t.Helper()
	var ids string
	err := s.admin.QueryRow("SELECT COALESCE(GROUP_CONCAT(id), '') FROM processlist WHERE db LIKE 'test%'").Scan(&ids)
	if err != nil {
		s.t.Fatalf("list connections: %v", err)
	}
	for id := range strings.SplitSeq(ids, ",") {
		// One that has ended by itself meanwhile is refused.
		if _, err := s.admin.Exec("KILL CONNECTION " + id); err == nil {
			killed++
		}
	}
	return killed
}

// Kill ends the server as a crash would, and returns once it is gone.
func (s *Server) Kill() {
	if s.process == nil {
		return
	}
	_ = s.process.Kill() // it may have ended by itself
	<-s.exited
	s.process = nil
}

// Start brings a killed server back, on the same port and with its data, and
// returns once it answers.
func (s *Server) Start() {
	s.t.Helper()
	if s.process != nil {
		s.t.Fatal("the server is already running")
	}
	logFile := filepath.Join(s.dir, "server.log")
	cmd := exec.Command(s.program, append(slices.Clone(s.flags), "--log-error="+logFile)...)
	if err := cmd.Start(); err != nil {
		s.t.Fatalf("start %s: %v", s.program, err)
	}
	exited := make(chan struct{})
	s.process = cmd.Process
	s.exited = exited
	go func() {
		_ = cmd.Wait() // the log says more than the exit status
		close(exited)
	}()

	deadline := time.After(time.Minute)
	for s.admin.Ping() != nil {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		log, _ := os.ReadFile(logFile)
		s.t.Fatalf("%s did not come up:\n%s", s.program, log)
	}
}

// unusedServerPort picks from below the range that the system hands out, so
// that no connection is given the port while the server is down.
func unusedServerPort(t testing.TB) string {
	t.Helper()
	for range 20 {
		port := fmt.Sprint(20000 + mathrand.IntN(10000))
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			l.Close()
			return port
		}
	}
	t.Fatal("found no unused port")
	return ""
}

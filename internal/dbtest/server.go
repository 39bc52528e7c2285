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

// Server is a MariaDB that belongs to one test, which may therefore kill it or
// give it settings that would upset others.
type Server struct {
	t     testing.TB
	dir   string
	url   string // an address that lacks only the database
	admin *sql.DB
	flags []string

	process *os.Process   // nil while the server is down
	exited  chan struct{} // closed once process has ended
}

// StartServer starts a MariaDB with the given extra flags, such as
// "--wait-timeout=2", and stops it when the test ends. It takes a few seconds,
// so tests that can share a server use MySQL instead.
func StartServer(t testing.TB, flags ...string) *Server {
	t.Helper()
	for _, program := range []string{"mariadbd", "mariadb-install-db"} {
		if _, err := exec.LookPath(program); err != nil {
			Skip(t, program+" is not on PATH; make test installs it")
		}
	}

	dir := t.TempDir()
	common := []string{
		"--no-defaults",
		"--datadir=" + filepath.Join(dir, "data"),
		"--tmpdir=" + dir,
		"--innodb-log-file-size=8M",
		"--innodb-buffer-pool-size=32M",
		// Commits survive the death of the process without waiting for the disk.
		"--innodb-flush-log-at-trx-commit=2",
		"--debug-no-sync",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	install := exec.Command("mariadb-install-db",
		slices.Concat(common, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})...)
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("mariadb-install-db: %v\n%s", err, out)
	}

	port := unusedServerPort(t)
	url := "mysql://root@127.0.0.1:" + port + "/"
	s := &Server{
		t:     t,
		dir:   dir,
		url:   url,
		admin: Pool(t, url+"information_schema"),
		flags: slices.Concat(common, []string{"--bind-address=127.0.0.1", "--port=" + port, "--socket=socket"}, flags),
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
	cmd := exec.Command("mariadbd", append(slices.Clone(s.flags), "--log-error="+logFile)...)
	if err := cmd.Start(); err != nil {
		s.t.Fatalf("start mariadbd: %v", err)
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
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
		s.t.Fatalf("mariadbd did not come up:\n%s", log)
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

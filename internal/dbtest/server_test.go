package dbtest_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestAKilledServerComesBackWithItsDataAndFlags(t *testing.T) {
	t.Parallel()
	server := dbtest.StartServer(t, "--lock-wait-timeout=77")
	pool := dbtest.Pool(t, server.NewDatabase())
	if _, err := pool.Exec("CREATE TABLE kept AS SELECT 7 AS n"); err != nil {
		t.Fatal(err)
	}

	server.Kill()
	if pool.Ping() == nil {
		t.Fatal("the killed server answers")
	}
	server.Start()

	var n, setting int
	if err := pool.QueryRow("SELECT n, @@global.lock_wait_timeout FROM kept").Scan(&n, &setting); err != nil {
		t.Fatal(err)
	}
	if n != 7 || setting != 77 {
		t.Errorf("got row %d and setting %d, want 7 and 77", n, setting)
	}

	held, err := pool.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	if killed := server.KillConnections(); killed != 1 {
		t.Errorf("killed %d connections, want 1", killed)
	}
	dbtest.Eventually(t, "the killed connection to fail", func() bool { return held.PingContext(t.Context()) != nil })
}

func TestACutProxyDropsConnectionsUntilRestored(t *testing.T) {
	t.Parallel()
	proxy := dbtest.StartProxy(t, dbtest.MySQL(t))
	pool := dbtest.Pool(t, proxy.Address())
	held, err := pool.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()

	proxy.Cut()
	if held.PingContext(t.Context()) == nil {
		t.Error("a connection outlived the cut")
	}
	if pool.Ping() == nil {
		t.Error("a new connection got through the cut")
	}

	proxy.Restore()
	if err := pool.Ping(); err != nil {
		t.Errorf("after Restore: %v", err)
	}
}

func TestAHeldProxyAnswersOnlyOnceRestored(t *testing.T) {
	t.Parallel()
	proxy := dbtest.StartProxy(t, dbtest.MySQL(t))
	held, err := dbtest.Pool(t, proxy.Address()).Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()

	proxy.Hold()
	answered := make(chan error, 1)
	go func() { answered <- held.PingContext(t.Context()) }()
	select {
	case err := <-answered:
		t.Fatalf("a ping ended on a held link, with the error %v", err)
	case <-time.After(200 * time.Millisecond):
	}

	proxy.Restore()
	if err := <-answered; err != nil {
		t.Errorf("after Restore: %v", err)
	}
}

func TestASlowProxyDelaysBothDirections(t *testing.T) {
	t.Parallel()
	const delay = 50 * time.Millisecond
	proxy := dbtest.StartProxy(t, dbtest.MySQL(t))
	pool := dbtest.Pool(t, proxy.Address())
	if err := pool.Ping(); err != nil {
		t.Fatal(err)
	}

	proxy.Slow(delay)
	sent := time.Now()
	if err := pool.Ping(); err != nil || time.Since(sent) < 2*delay {
		t.Errorf("a ping took %s with the error %v, want at least %s", time.Since(sent), err, 2*delay)
	}
}

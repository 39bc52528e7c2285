package advice

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func advise(t *testing.T, address string) []string {
	t.Helper()
	database, err := db.Open(t.Context(), address, db.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	all, err := ForDatabase(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestSQLiteNeedsNoAdvice(t *testing.T) {
	wantAdvice(t, advise(t, dbtest.SQLite(t)))
}

func TestAnUnsuitableServerUntilItIsPutRight(t *testing.T) {
	t.Parallel()
	flags := []string{
		"--log-bin=binlog", "--server-id=1", "--binlog-format=STATEMENT", "--sync-binlog=0",
		"--read-only", "--max-allowed-packet=1M",
	}
	// Only MariaDB can be told to report another version.
	var onVersion []string
	if os.Getenv("BELFRY_TEST_MYSQLD") == "" {
		flags = append(flags, "--version=10.5.27-MariaDB")
		onVersion = []string{"version 10.5.27"}
	}
	address := dbtest.StartServer(t, flags...).NewDatabase()
	onSettings := []string{
		"binlog_format", "read-only", "innodb_flush_log_at_trx_commit is 2", "sync_binlog is 0", "max_allowed_packet is 1.0 MiB",
	}
	wantAdvice(t, advise(t, address), slices.Concat(onVersion, onSettings)...)

	admin := dbtest.Pool(t, address)
	for _, remedy := range []string{
		"binlog_format = 'ROW'", "read_only = 0", "innodb_flush_log_at_trx_commit = 1",
		"sync_binlog = 1", "max_allowed_packet = 16777216",
	} {
		if _, err := admin.Exec("SET GLOBAL " + remedy); err != nil {
			t.Fatal(err)
		}
		onSettings = onSettings[1:]
		wantAdvice(t, advise(t, address), slices.Concat(onVersion, onSettings)...)
	}
}

func TestServersByWhatTheyReport(t *testing.T) {
	for version, want := range map[string][]string{
		"5.7.44-log":              {"older than Belfry supports"},
		"8.0.0-dmr":               {"older than Belfry supports"},
		"8.0.1":                   nil,
		"9.6.0":                   nil,
		"10.6.0-MariaDB":          nil,
		"5.5.5-10.11.6-MariaDB-0": nil,
		"8.0.11-TiDB-v8.5.0":      {"is TiDB"},
	} {
		wantAdvice(t, forSettings(map[string]string{"version": version}), want...)
	}
	wantAdvice(t, forSettings(map[string]string{"wsrep_on": "ON"}), "Galera")
	wantAdvice(t, forSettings(map[string]string{
		"wsrep_on": "OFF", "log_bin": "OFF", "binlog_format": "STATEMENT", "sync_binlog": "0",
	}))
}

func TestNamedLocksBehindAProxy(t *testing.T) {
	t.Parallel()
	address := dbtest.MySQL(t)
	usual := len(advise(t, address))
	for name, c := range map[string]struct {
		old, replacement string
		want             []string
	}{
		"faithful":           {"GET_LOCK", "GET_LOCK", nil},
		"no such function":   {"GET_LOCK", "NOT_HERE", []string{"Named locks do not work"}},
		"grants every lock":  {"SELECT GET_LOCK", "SELECT 1 #     ", []string{"Two connections got the same"}},
		"swaps a connection": {"CONNECTION_ID()", "0              ", []string{"did not stay with its connection"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantAdvice(t, advise(t, rewritingProxy(t, address, c.old, c.replacement))[usual:], c.want...)
		})
	}
}

// rewritingProxy leads to a server and swaps one text in the statements for another of the same length.
func rewritingProxy(t *testing.T, address, old, replacement string) string {
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	host := u.Host
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", host)
			if err != nil {
				client.Close()
				continue
			}
			running.Go(func() {
				defer client.Close()
				_, _ = io.Copy(client, server)
			})
			running.Go(func() {
				defer server.Close()
				packet := make([]byte, 1<<16)
				for n, err := client.Read(packet); err == nil; n, err = client.Read(packet) {
					_, _ = server.Write(bytes.ReplaceAll(packet[:n], []byte(old), []byte(replacement)))
				}
			})
		}
	})
	u.Host = listener.Addr().String()
	return u.String()
}

package db_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

// ask returns the one value of a query, or the text of the error on the way to it.
func ask(t *testing.T, address, query string) string {
	t.Helper()
	parsed, err := db.ParseAddress(address)
	if err != nil {
		return err.Error()
	}
	pool, err := parsed.Pool()
	if err != nil {
		return err.Error()
	}
	defer pool.Close()
	var value string
	if err := pool.QueryRowContext(t.Context(), query).Scan(&value); err != nil {
		return err.Error()
	}
	return value
}

func TestAFaultyOptionIsNamedWithoutConnecting(t *testing.T) {
	const server = "mysql://shop:hunter2@db/shop?"
	for address, want := range map[string]string{
		server + "strict=true":                 `unknown option "strict"`,
		server + "parsetime=true":              `unknown option "parsetime"`,
		server + "driverOptions[1002]=x":       `unknown option "driverOptions[1002]"`,
		server + "timeout=soon":                `the option "timeout"`,
		server + "tls=true;timeout=5s":         "semicolon",
		server + "tls":                         `"tls" has no value`,
		server + "tls=%true":                   `"tls" holds a bare %`,
		server + "ssl-mode=yes":                "VERIFY_IDENTITY, not",
		server + "ssl-mode=VERIFY_CA":          "add ssl-ca",
		server + "ssl-mode=REQUIRED&tls=false": "turns TLS off",
		server + "ssl-ca=/no/ca.pem":           "ssl-ca: open /no/ca.pem",
		server + "ssl-ca=address_test.go":      "no certificate",
		server + "ssl-cert=client.pem":         "both ssl-cert and ssl-key",
		"mysql://shop:hunter2%@db/shop":        "%25",
		"mysql://shop:a?hunter2@db/shop":       "%3F",
		"sqlite:app.db?foreign_key=on":         `unknown option "foreign_key"`,
		"sqlite:app.db?foreign_keys=maybe":     "on or off",
		"sqlite:?foreign_keys=on":              "needs a file",
	} {
		_, err := db.ParseAddress(address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %q and no password", address, err, want)
		}
	}
}

func TestPasswordsAreTakenAsWritten(t *testing.T) {
	for written, want := range map[string]string{
		"a^b": "a^b", "a@b@": "a@b@", "a b": "a b", "a:b+c": "a:b+c", `"<{[|\]}>ž`: `"<{[|\]}>ž`, "a%2Fb%20c": "a/b c",
	} {
		a, err := db.ParseAddress("mysql://shop:" + written + "@db/shop")
		if err != nil || a.Password() != want || a.String() != "mysql://shop@db:3306/shop" {
			t.Errorf("the password %s: %v", written, err)
		}
	}
}

func TestOptionsReachTheServer(t *testing.T) {
	address := dbtest.MySQL(t)
	for _, c := range []struct{ options, query, want string }{
		{"serverVersion=8.0&charset=utf8mb4", "SELECT @@character_set_client", "utf8mb4"},
		{"serverVersion=mariadb-10.11.2&charset=nosuch,latin1", "SELECT @@character_set_client", "latin1"},
		{"time_zone='%2B02:00'&parseTime=true&loc=Europe/Prague", "SELECT @@time_zone", "+02:00"},
		{"sql_mode='ANSI_QUOTES,NO_ZERO_DATE'&timeout=3s", "SELECT @@sql_mode", "ANSI_QUOTES,NO_ZERO_DATE"},
		{"autocommit=0&%40tenant=7", "SELECT CONCAT(@@autocommit + 0, @tenant)", "07"},
		{"no_such=1", "SELECT 1", `the option "no_such" of the address: Error 1193`},
		{"time_zone=+02:00", "SELECT 1", `cannot read the value of the option "time_zone"`},
	} {
		if got := ask(t, address+"?"+c.options, c.query); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.options, got, c.want)
		}
	}
}

func TestResolveStartsEveryFileAtTheFolder(t *testing.T) {
	for address, want := range map[string]string{
		"sqlite:app.db?foreign_keys=on":              "sqlite:/a b/app.db?foreign_keys=on",
		"sqlite::memory:":                            "sqlite::memory:",
		"mysql://u@db/shop?ssl-ca=ca.pem&ssl-key=/k": "mysql://u@db/shop?ssl-ca=%2Fa+b%2Fca.pem&ssl-key=/k",
	} {
		if got := db.Resolve(address, "/a b"); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestAFileWhoseNameLooksLikeOptionsStillOpens(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "belfry.db?_busy_timeout=5000")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if a, err := db.ParseAddress(db.Resolve("sqlite:"+filepath.Base(path), dir)); err != nil || a.Path != path {
		t.Errorf("got the path %q and the error %v", a.Path, err)
	}
}

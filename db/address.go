package db

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // registers the driver
)

// Engine is a kind of database.
type Engine string

// The engines. MySQL includes MariaDB.
const (
	MySQL  Engine = "mysql"
	SQLite Engine = "sqlite"
)

const (
	dialTimeout = 5 * time.Second
	addressForm = "write sqlite:belfry.db or mysql://user:password@host:3306/name"
)

// Address says where a database is.
type Address struct {
	Engine Engine
	// Path is the file of a SQLite database.
	Path string

	server *mysql.Config
}

// ParseAddress reads "sqlite:PATH" or "mysql://user:password@host:port/name".
// A MySQL address takes the driver's options as its query, and socket=PATH.
// No error repeats the password.
func ParseAddress(address string) (Address, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	switch strings.ToLower(scheme) {
	case "sqlite":
		path := strings.TrimPrefix(rest, "//")
		if path == "" || path == ":memory:" {
			return Address{}, errors.New("a SQLite address needs a file: write sqlite:belfry.db")
		}
		return Address{Engine: SQLite, Path: path}, nil
	case "mysql":
		server, err := parseMySQL(address)
		return Address{Engine: MySQL, server: server}, err
	default:
		return Address{}, errors.New("not a database address: " + addressForm)
	}
}

func parseMySQL(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	// A bare / ? or # in a password ends the host early and leaves the @ behind it.
	if err != nil || u.Opaque != "" || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return nil, errors.New("not a MySQL address: write mysql://user:password@host:3306/name, " +
			"with / ? # % and spaces in the password as %2F %3F %23 %25 and %20")
	}
	options := u.Query()
	socket := options.Get("socket")
	options.Del("socket")
	server, err := mysql.ParseDSN("/?" + options.Encode())
	if err != nil {
		return nil, fmt.Errorf("options of the MySQL address: %w", err)
	}
	server.User = u.User.Username()
	server.Passwd, _ = u.User.Password()
	server.DBName = strings.TrimPrefix(u.Path, "/")
	switch {
	case server.DBName == "":
		return nil, errors.New("the MySQL address names no database: end it in /name")
	case socket != "":
		server.Net = "unix"
		server.Addr = socket
	case u.Hostname() == "":
		return nil, errors.New("the MySQL address names no host: " + addressForm)
	case u.Port() == "":
		server.Addr = net.JoinHostPort(u.Hostname(), "3306")
	default:
		server.Addr = u.Host
	}
	// The driver has derived the certificate's name from its default host.
	if server.TLS != nil && !server.TLS.InsecureSkipVerify {
		server.TLS.ServerName = u.Hostname()
	}
	if server.Timeout == 0 {
		server.Timeout = dialTimeout
	}
	// Every failure also reaches a caller as an error.
	server.Logger = &mysql.NopLogger{}
	return server, nil
}

// Resolve starts the relative path of a SQLite address at dir, and returns
// any other address as it is.
func Resolve(address, dir string) string {
	a, err := ParseAddress(address)
	if err != nil || a.Engine != SQLite || filepath.IsAbs(a.Path) {
		return address
	}
	return "sqlite:" + filepath.Join(dir, a.Path)
}

// String leaves the password out.
func (a Address) String() string {
	if a.Engine == SQLite {
		return "sqlite:" + a.Path
	}
	return fmt.Sprintf("mysql://%s@%s/%s", a.server.User, a.server.Addr, a.server.DBName)
}

// Password is empty for SQLite.
func (a Address) Password() string {
	if a.Engine == SQLite {
		return ""
	}
	return a.server.Passwd
}

// Pool opens an application's database with that application's own settings.
// It connects on first use and never creates a file.
func (a Address) Pool() (*sql.DB, error) {
	if a.Engine == SQLite {
		return a.openFile("mode=rw&_txlock=immediate")
	}
	connector, err := mysql.NewConnector(a.server)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", a, err)
	}
	pool := sql.OpenDB(connector)
	pool.SetConnMaxIdleTime(time.Minute)
	return pool, nil
}

func (a Address) openFile(options string) (*sql.DB, error) {
	file := url.URL{Path: filepath.Clean(a.Path)}
	return sql.Open("sqlite", "file:"+file.EscapedPath()+"?_pragma=busy_timeout(15000)&"+options)
}

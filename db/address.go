package db

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// Engine is a kind of database.
type Engine string

// The engines. MySQL includes MariaDB.
const (
	MySQL  Engine = "mysql"
	SQLite Engine = "sqlite"
)

const addressForm = "write sqlite:belfry.db or mysql://user:password@host:3306/name"

// engines has the schemes that Doctrine and other frameworks write, too.
var engines = map[string]Engine{
	"sqlite":    SQLite,
	"mysql":     MySQL,
	"mariadb":   MySQL,
	"mysql2":    MySQL,
	"mysqli":    MySQL,
	"pdo-mysql": MySQL,
}

// Address says where a database is.
type Address struct {
	Engine Engine
	// Path is the file of a SQLite database.
	Path string
	// ForeignKeys is "on" or "off" if a SQLite address has that option.
	ForeignKeys string

	server *mysql.Config
}

// ParseAddress reads "sqlite:PATH" or "mysql://user:password@host:port/name",
// each with options after a "?". No error repeats the password.
func ParseAddress(address string) (Address, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	switch engines[strings.ToLower(scheme)] {
	case SQLite:
		return parseSQLite(rest)
	case MySQL:
		server, err := parseMySQL(rest)
		return Address{Engine: MySQL, server: server}, err
	default:
		return Address{}, errors.New("not a database address: " + addressForm)
	}
}

// Resolve starts the relative paths in an address at dir: the file of a SQLite
// database, or the certificates for a MySQL server.
func Resolve(address, dir string) string {
	scheme, rest, _ := strings.Cut(address, ":")
	switch engines[strings.ToLower(scheme)] {
	case SQLite:
		return scheme + ":" + resolveSQLite(rest, dir)
	case MySQL:
		return resolveTLSFiles(address, dir)
	default:
		return address
	}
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

// Pool opens an application's database with that application's own settings, outside any [Bound].
// It connects on first use and never creates a file.
func (a Address) Pool() (*sql.DB, error) {
	if a.Engine == SQLite {
		return a.openFile(fmt.Sprintf("mode=rw&_txlock=immediate&_pragma=foreign_keys(%t)", a.ForeignKeys == "on"))
	}
	connector, err := newConnector(a.server)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", a, err)
	}
	return sql.OpenDB(connector), nil
}

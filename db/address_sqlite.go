package db

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// fileWithOptions leaves any other ? to be part of the file's name.
var fileWithOptions = regexp.MustCompile(`^(.*)\?([\w-]+=[^/]*)$`)

// parseSQLite reads what follows "sqlite:".
func parseSQLite(rest string) (Address, error) {
	path, query := cutSQLiteOptions(strings.TrimPrefix(rest, "//"))
	if !namesFile(path) {
		return Address{}, errors.New("a SQLite address needs a file: write sqlite:belfry.db")
	}
	options, err := parseOptions(query)
	if err != nil {
		return Address{}, err
	}
	a := Address{Engine: SQLite, Path: path}
	for _, o := range options {
		if o.name != "foreign_keys" {
			return Address{}, fmt.Errorf("the address has the unknown option %q; SQLite's only one is foreign_keys", o.name)
		}
		switch strings.ToLower(o.value) {
		case "on", "true", "1":
			a.ForeignKeys = "on"
		case "off", "false", "0":
			a.ForeignKeys = "off"
		default:
			return Address{}, fmt.Errorf("the option foreign_keys is on or off, not %q", o.value)
		}
	}
	return a, nil
}

func cutSQLiteOptions(text string) (path, query string) {
	m := fileWithOptions.FindStringSubmatch(text)
	if m == nil {
		return text, ""
	}
	// Before an address had options, Belfry created its file under the whole text.
	if _, err := os.Stat(text); err == nil {
		return text, ""
	}
	return m[1], m[2]
}

func namesFile(path string) bool { return path != "" && path != ":memory:" }

func resolveSQLite(rest, dir string) string {
	text := strings.TrimPrefix(rest, "//")
	if path, _ := cutSQLiteOptions(text); !namesFile(path) || filepath.IsAbs(path) {
		return rest
	}
	return filepath.Join(dir, text)
}

func (a Address) openFile(options string) (*sql.DB, error) {
	return sql.Open("sqlite", a.fileURL(options))
}

func (a Address) fileURL(options string) string {
	file := url.URL{Path: filepath.Clean(a.Path)}
	return "file:" + file.EscapedPath() + "?_pragma=busy_timeout(15000)&" + options
}

package db

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const dialTimeout = 5 * time.Second

var errNotMySQL = errors.New("not a MySQL address: write mysql://user:password@host:3306/name, " +
	"with / ? # and % in the password as %2F %3F %23 and %25, and an @ after the host as %40")

// parseMySQL reads what follows "mysql:".
func parseMySQL(rest string) (*mysql.Config, error) {
	u, err := parseURL(rest)
	if err != nil {
		return nil, err
	}
	options, err := sortOptions(u.RawQuery)
	if err != nil {
		return nil, err
	}
	server, err := mysql.ParseDSN("/?" + strings.Join(options.driver, "&"))
	if err != nil {
		return nil, fmt.Errorf("options of the MySQL address: %w", err)
	}
	server.User = u.User.Username()
	server.Passwd, _ = u.User.Password()
	server.DBName = strings.TrimPrefix(u.Path, "/")
	switch {
	case server.DBName == "":
		return nil, errors.New("the MySQL address names no database: end it in /name")
	case options.socket != "":
		server.Net = "unix"
		server.Addr = options.socket
	case u.Hostname() == "":
		return nil, errors.New("the MySQL address names no host: " + addressForm)
	default:
		server.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	}
	if err := options.tls.apply(server, u.Hostname()); err != nil {
		return nil, err
	}
	server.Timeout = cmp.Or(server.Timeout, dialTimeout)
	// Every failure also reaches a caller as an error.
	server.Logger = &mysql.NopLogger{}
	return server, nil
}

// parseURL reads the user and the password itself, since url.Parse refuses
// characters that passwords often have, such as ^ and the space.
func parseURL(rest string) (*url.URL, error) {
	if !strings.HasPrefix(rest, "/") {
		return nil, errNotMySQL
	}
	place := strings.TrimPrefix(rest, "//")
	var login string
	if at := strings.LastIndex(place, "@"); at >= 0 {
		login = place[:at]
		place = place[at+1:]
	}
	rawUser, rawPassword, _ := strings.Cut(login, ":")
	user, userErr := url.PathUnescape(rawUser)
	password, passwordErr := url.PathUnescape(rawPassword)
	u, placeErr := url.Parse("mysql://" + place)
	// With a bare / ? or # before the last @, it is not clear where the password ends.
	if errors.Join(userErr, passwordErr, placeErr) != nil || strings.ContainsAny(login, "/?#") || u.Fragment != "" {
		return nil, errNotMySQL
	}
	u.User = url.UserPassword(user, password)
	return u, nil
}

// mysqlOptions are the options of an address, by who reads them.
type mysqlOptions struct {
	socket string
	tls    tlsOptions
	// driver has the driver's own options and the server's variables, each as name=value.
	driver []string
}

// variableName matches what can be a session variable. All but a few have an underscore.
var variableName = regexp.MustCompile(`(?i)^(@[@\w.]+|[\w.]+_[\w.]+|autocommit|profiling|timestamp|identity|workload)$`)

func sortOptions(query string) (mysqlOptions, error) {
	options, err := parseOptions(query)
	if err != nil {
		return mysqlOptions{}, err
	}
	var sorted mysqlOptions
	for _, o := range options {
		switch ownName(o.name) {
		case "serverversion": // tells Doctrine which SQL to write
		case "socket", "unixsocket":
			sorted.socket = o.value
		case "sslmode":
			sorted.tls.mode = o.value
		case "sslca":
			sorted.tls.ca = o.value
		case "sslcert":
			sorted.tls.cert = o.value
		case "sslkey":
			sorted.tls.key = o.value
		default:
			pair, err := driverOption(o)
			if err != nil {
				return mysqlOptions{}, err
			}
			sorted.driver = append(sorted.driver, pair)
		}
	}
	return sorted, nil
}

// ownName makes one name of ssl-ca, ssl_ca and sslCa, as clients differ in that.
func ownName(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
}

// driverOption returns o as the driver reads it. The driver takes any name that it does not know for a variable.
func driverOption(o option) (string, error) {
	unknown := fmt.Errorf("the address has the unknown option %q; remove it or correct its name", o.name)
	if o.name == "strict" { // the driver panics on it
		return "", unknown
	}
	// The driver splits a list of character sets without unescaping it.
	pair := url.PathEscape(o.name) + "=" + strings.ReplaceAll(url.QueryEscape(o.value), "%2C", ",")
	alone, err := mysql.ParseDSN("/?" + pair)
	if err != nil {
		return "", fmt.Errorf("the option %q: %w", o.name, err)
	}
	if len(alone.Params) > 0 && !variableName.MatchString(o.name) {
		return "", unknown
	}
	return pair, nil
}

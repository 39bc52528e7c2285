package process

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/redact"
)

// placeName matches a variable that names a user, a database or a place. In a
// small installation its value is often the same word as a password.
var placeName = regexp.MustCompile(`(?i)(^|_|^PG)((USER|DB|HOST)(NAME)?|NAME|DATABASE|SCHEMA|DIR|PATH|ROOT|HOME)$`)

// inherit leaves out of env what a script must not see.
func inherit(env, secrets []string) []string {
	return slices.DeleteFunc(env, func(variable string) bool { return withholds(variable, secrets) })
}

// Withheld names the variables that secrets keep from a script although
// nothing in their names, nor an address in their values, would suggest it.
func Withheld(secrets []string) []string {
	var names []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		expected := strings.HasPrefix(name, "BELFRY_") || redact.IsSecretName(name) || strings.Contains(value, "://")
		if !expected && withholds(variable, secrets) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// withholds reports whether an inherited NAME=value stays out of a script.
func withholds(variable string, secrets []string) bool {
	name, value, _ := strings.Cut(variable, "=")
	switch name {
	case "PATH", "HOME", "PWD", "USER", "LOGNAME":
		return false // a password such as "root" is in these by chance
	case "BELFRY_CONFIG", "BELFRY_PARENT":
		return false // these let the script call belfry itself
	}
	// The other BELFRY_* are Belfry's own settings, or the input of an outer
	// run whose command started this process.
	return strings.HasPrefix(name, "BELFRY_") || slices.ContainsFunc(secrets, func(secret string) bool {
		return holds(value, secret) && !namesAPlace(name, value)
	})
}

// namesAPlace reports a variable such as DB_USER=shop or APP_DIR=/srv/shop, but not an address or a list of settings.
func namesAPlace(name, value string) bool {
	return placeName.MatchString(name) && !redact.IsSecretName(name) && !strings.ContainsAny(value, ":=@ ")
}

// holds finds a long secret anywhere in value. A short one has to be the whole
// value, or the password of an address.
func holds(value, secret string) bool {
	const long = 8
	if secret == "" {
		return false
	}
	if len(secret) < long {
		if value == secret {
			return true
		}
		secret = ":" + secret + "@"
	}
	unescaped, _ := url.PathUnescape(value)
	return strings.Contains(value, secret) || strings.Contains(unescaped, secret)
}

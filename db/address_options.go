package db

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// An option is one name=value after the ? of an address.
type option struct{ name, value string }

// parseOptions refuses what url.Query would drop in silence. No error quotes a value.
func parseOptions(query string) ([]option, error) {
	var options []option
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, hasValue := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(rawValue)
		switch {
		case strings.Contains(pair, ";"):
			return nil, errors.New("the options of the address hold a semicolon (;); " +
				"put & between them, and write a ; in a value as %3B")
		case !hasValue:
			return nil, fmt.Errorf("the option %q has no value; write name=value", rawName)
		case nameErr != nil || valueErr != nil:
			return nil, fmt.Errorf("the option %q holds a bare %%; write it as %%25", rawName)
		}
		options = append(options, option{name, value})
	}
	return options, nil
}

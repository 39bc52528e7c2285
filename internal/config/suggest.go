package config

import (
	"regexp"
	"strings"
)

var leadingName = regexp.MustCompile(`^[\pL\pN_./ -]{0,64}`)

// shown quotes a name for a message. It stops where the name does: a key such
// as `cron_token:abc`, which lacks a space, has a secret in it.
func shown(name string) string {
	start := leadingName.FindString(name)
	if start != name {
		start += "…"
	}
	return "`" + start + "`"
}

// suggest says what to write in place of a name that is not one of known.
func suggest(name string, known []string) string {
	const most = 32
	if match, ok := closest(name, known); ok {
		return "did you mean `" + match + "`?"
	}
	if len(known) > most {
		known = append(known[:most:most], "…")
	}
	return "write one of: " + strings.Join(known, ", ")
}

func closest(name string, known []string) (string, bool) {
	name = strings.ToLower(leadingName.FindString(name))
	var best string
	least := max(len(name)/3, 1) + 1
	for _, k := range known {
		if d := distance(name, strings.ToLower(k)); d < least {
			best = k
			least = d
		}
	}
	return best, best != ""
}

// distance counts the insertions, deletions, changes and swaps between a and b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}

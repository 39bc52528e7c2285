package crontab

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	maxNameLength = 48
	maxNameWords  = 3
)

var (
	separator = regexp.MustCompile(`&&|\|\||[;|]`)
	// prelude is a command that only prepares for the one that matters.
	prelude = regexp.MustCompile(`^(cd|test|\[\[?|!|sleep|source|\.|export|set|umask|command|if|fi)$`)
	// launcher is a program that starts the one that matters.
	launcher = regexp.MustCompile(`^(nice|ionice|nohup|env|exec|time|timeout|flock|chronic|cronic|` +
		`sudo|then|bundle|(ba|da|z)?sh|(php|python|perl|ruby|node)[\d.]*)$`)
	notProgram = regexp.MustCompile(`^[-<>]|^[\d.]+[smhd]?$|^\w+=|\.(lock|lck|lockfile|pid)$`)
	// plainWord has no digits, which keeps ids and most keys out of a name.
	plainWord = regexp.MustCompile(`^\pL[\pL\pM:._-]{1,31}$`)
	marks     = regexp.MustCompile(`\pM`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// names hands out task names, each of them once.
type names map[string]bool

func (taken names) of(command string) string {
	base := slug(strings.Join(keywords(command), "-"))
	name := base
	for n := 2; taken[name]; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// keywords picks the program of a command and its subcommands, or the end of the address that it calls.
func keywords(command string) []string {
	for _, part := range separator.Split(command, -1) {
		words := strings.Fields(part)
		for i := range words {
			words[i] = strings.Trim(words[i], `"'(){}`)
		}
		start := slices.IndexFunc(words, func(word string) bool {
			return word != "" && !notProgram.MatchString(word) && !launcher.MatchString(path.Base(word))
		})
		if start < 0 || prelude.MatchString(words[start]) {
			continue
		}
		found, args := []string{stem(words[start])}, words[start+1:]
		if called := addressWords(args); called != nil && (found[0] == "curl" || found[0] == "wget") {
			return called
		}
		for _, arg := range args {
			if len(found) == maxNameWords || !plainWord.MatchString(arg) {
				break
			}
			found = append(found, arg)
		}
		return found
	}
	return nil
}

func addressWords(args []string) []string {
	for _, arg := range args {
		address, err := url.Parse(arg)
		if err != nil || address.Host == "" {
			continue
		}
		var words []string
		for segment := range strings.SplitSeq(address.Path, "/") {
			if plainWord.MatchString(segment) {
				words = append(words, stem(segment))
			}
		}
		if words == nil {
			return []string{address.Hostname()}
		}
		return words[max(len(words)-maxNameWords, 0):]
	}
	return nil
}

func stem(file string) string {
	base := path.Base(file)
	return cmp.Or(strings.TrimSuffix(base, path.Ext(base)), base)
}

func slug(text string) string {
	text = marks.ReplaceAllString(norm.NFD.String(strings.ToLower(text)), "")
	text = notInName.ReplaceAllString(text, "-")
	return cmp.Or(strings.Trim(text[:min(len(text), maxNameLength)], "-"), "task")
}

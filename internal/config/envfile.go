package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

func (r *reader) envFile(v value) {
	var name string
	if !r.clean(func() { name = v.text() }) {
		return
	}
	text, err := readText(r.path(name))
	if err == nil {
		r.variables, err = parseEnv(r.path(name), text)
	}
	if errors.Is(err, fs.ErrNotExist) {
		v.fail("there is no %s; create it, or remove the key", r.path(name))
	} else if err != nil {
		r.envUnread = true
		r.fault(0, err.Error())
	}
}

var (
	envStart    = regexp.MustCompile(`^(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=`)
	envQuoted   = regexp.MustCompile(`^[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\(?s:.))*)")[ \t]*(?:[ \t]#.*)?\n`)
	envComment  = regexp.MustCompile(`[ \t]#(?:[ \t].*)?$`)
	envHash     = regexp.MustCompile(`[ \t]#`)
	envVariable = regexp.MustCompile(`(?:^|[^\\])\$(\{|[A-Za-z_]\w*)`)
	envEscapes  = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, `\n`, "\n")
)

// parseEnv reads lines of NAME=value. Unlike the dotenv libraries it never
// expands a $, which would cut a password short without a word.
func parseEnv(path, text string) (map[string]variable, error) {
	variables := map[string]variable{}
	for line := 1; text != ""; line++ {
		text = strings.TrimLeft(text, " \t")
		first, rest, _ := strings.Cut(text, "\n")
		if first == "" || first[0] == '#' {
			text = rest
			continue
		}
		start := envStart.FindStringSubmatch(first)
		if start == nil {
			return nil, fmt.Errorf("%s:%d: write NAME=value, or start a comment with #", path, line)
		}
		name, entry := start[1], variable{line: line}
		text = text[len(start[0]):]
		size, doubt := entry.read(text, variables)
		if earlier, ok := variables[name]; ok && earlier.value != entry.value {
			doubt = fmt.Sprintf("has another value on line %d; keep one of the two", earlier.line)
		}
		if entry.doubt = variables[name].doubt; doubt != "" {
			entry.doubt = fmt.Errorf("%s:%d: %s %s", path, line, name, doubt)
		}
		variables[name] = entry
		line += strings.Count(text[:size], "\n") - 1
		text = text[size:]
	}
	return variables, nil
}

// read takes the value at the start of text, which ends in a newline. It
// returns the bytes used, and why the value could be meant in another way.
func (e *variable) read(text string, earlier map[string]variable) (size int, doubt string) {
	var open string // the part in which other readers would expand variables
	if m := envQuoted.FindStringSubmatch(text); m != nil {
		size, open, e.value = len(m[0]), m[2], m[1]+envEscapes.Replace(m[2])
	} else {
		size = strings.IndexByte(text, '\n') + 1
		open = envComment.ReplaceAllString(text[:size-1], "")
		e.value = strings.Trim(open, " \t")
		if strings.IndexAny(e.value, `"'`) == 0 {
			return size, "has a quote that is not closed at the end of its value"
		}
		if envHash.MatchString(open) {
			return size, "has a # that could start a comment; put the value in single quotes, or a space after the #"
		}
	}
	for _, m := range envVariable.FindAllStringSubmatch(open, -1) {
		if _, known := earlier[m[1]]; known || m[1] == "{" || os.Getenv(m[1]) != "" {
			return size, "seems to refer to another variable, which env_file does not expand; " +
				"write the value out, or put it in single quotes to keep the $"
		}
	}
	return size, ""
}

package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

func (v value) envFile() {
	name, ok := v.tryText()
	if !ok {
		return
	}
	path := v.file.resolve(name)
	variables, err := readEnv(path)
	if errors.Is(err, fs.ErrNotExist) {
		v.fail("there is no %s; create it, or remove the key", path)
		return
	}
	if err != nil {
		v.file.envUnread = true
		v.r.record(asFault(err))
		return
	}
	v.file.variables = variables
}

var (
	envStart    = regexp.MustCompile(`^(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=`)
	envQuoted   = regexp.MustCompile(`^[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\(?s:.))*)")[ \t]*(?:[ \t]#.*)?\n`)
	envComment  = regexp.MustCompile(`[ \t]#(?:[ \t].*)?$`)
	envHash     = regexp.MustCompile(`[ \t]#`)
	envVariable = regexp.MustCompile(`(?:^|[^\\])\$(\{|[A-Za-z_]\w*)`)
	envEscapes  = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, `\n`, "\n")
)

// readEnv reads lines of NAME=value. Unlike the dotenv libraries it never
// expands a $, which would silently cut a password short.
func readEnv(path string) (map[string]variable, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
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
			return nil, faultAt(path, line, "write NAME=value, or start a comment with #")
		}
		name := start[1]
		entry := variable{line: line, ambiguity: variables[name].ambiguity}
		text = text[len(start[0]):]
		size, ambiguity := entry.read(text, variables)
		if earlier, ok := variables[name]; ok && earlier.value != entry.value {
			ambiguity = fmt.Sprintf("has another value on line %d; keep one of the two", earlier.line)
		}
		if ambiguity != "" {
			entry.ambiguity = new(faultAt(path, line, name+" "+ambiguity))
		}
		variables[name] = entry
		line += strings.Count(text[:size], "\n") - 1
		text = text[size:]
	}
	return variables, nil
}

// read takes the value at the start of text, which ends in a newline. It
// returns the bytes used, and why the value could be meant in another way.
func (e *variable) read(text string, earlier map[string]variable) (size int, ambiguity string) {
	var expandable string // the part in which other readers would expand variables
	if m := envQuoted.FindStringSubmatch(text); m != nil {
		size = len(m[0])
		expandable = m[2]
		e.value = m[1] + envEscapes.Replace(m[2])
	} else {
		size = strings.IndexByte(text, '\n') + 1
		expandable = envComment.ReplaceAllString(text[:size-1], "")
		e.value = strings.Trim(expandable, " \t")
		if strings.IndexAny(e.value, `"'`) == 0 {
			return size, "has a quote that is not closed at the end of its value"
		}
		if envHash.MatchString(expandable) {
			return size, "has a # that could start a comment; put the value in single quotes, or a space after the #"
		}
	}
	for _, m := range envVariable.FindAllStringSubmatch(expandable, -1) {
		if _, known := earlier[m[1]]; known || m[1] == "{" || os.Getenv(m[1]) != "" {
			return size, "seems to refer to another variable, which env_file does not expand; " +
				"write the value out, or put it in single quotes to keep the $"
		}
	}
	return size, ""
}

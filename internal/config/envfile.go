package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/internal/textfile"
)

// variable is an entry of env_file. The file is often the application's own, so
// a line that cannot be read, or could be read in two ways, is a fault only
// once Belfry uses its variable.
type variable struct {
	value string
	line  int
	fault *fault
}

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
	envName     = regexp.MustCompile(`[A-Za-z_]\w*`)
	envQuoted   = regexp.MustCompile(`^[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\(?s:.))*)")[ \t]*(?:[ \t]#.*)?\n`)
	envComment  = regexp.MustCompile(`[ \t]#(?:[ \t].*)?$`)
	envHash     = regexp.MustCompile(`[ \t]#`)
	envVariable = regexp.MustCompile(`(?:^|[^\\])\$(\{|[A-Za-z_]\w*)`)
	envEscapes  = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, `\n`, "\n")
)

// envReader is the state of one reading of an env_file.
type envReader struct {
	path      string
	line      int
	variables map[string]variable
}

// readEnv reads lines of NAME=value. Unlike the dotenv libraries it never
// expands a $, which would silently cut a password short.
func readEnv(path string) (map[string]variable, error) {
	text, err := readLines(path)
	if err != nil {
		return nil, err
	}
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, faultAt(path, lineOf(text, i), notText) // no line of such a file can be trusted
	}
	e := envReader{path: path, line: 1, variables: map[string]variable{}}
	for text != "" {
		text = strings.TrimLeft(text, " \t")
		size := e.readEntry(text)
		e.line += strings.Count(text[:size], "\n")
		text = text[size:]
	}
	return e.variables, nil
}

// readEntry reads the line or lines at the start of text, and returns how many bytes they have.
func (e *envReader) readEntry(text string) (size int) {
	first, _, _ := strings.Cut(text, "\n")
	if first == "" || first[0] == '#' {
		return len(first) + 1
	}
	start := envStart.FindStringSubmatch(first)
	if start == nil {
		e.passOver(first)
		return len(first) + 1
	}
	name := start[1]
	entry := variable{line: e.line}
	size, ambiguity := entry.read(text[len(start[0]):], e.variables)
	earlier := e.variables[name]
	if earlier.line > 0 && earlier.value != entry.value {
		ambiguity = fmt.Sprintf("has another value on line %d; keep one of the two", earlier.line)
	}
	switch {
	case strings.ContainsFunc(entry.value, textfile.NotText):
		entry.fault = e.faultHere(notText)
	case ambiguity != "":
		entry.fault = e.faultHere(name + " " + ambiguity)
	case earlier.line > 0:
		entry.fault = earlier.fault
	}
	e.variables[name] = entry
	return len(start[0]) + size
}

// passOver leaves a fault with each variable that a line which is not NAME=value may have
// meant to set. A line that only names a variable which is set, as `export NAME` does, changes nothing.
func (e *envReader) passOver(line string) {
	end := strings.IndexAny(line, "=:")
	assigns := end >= 0
	if assigns {
		line = line[:end]
	}
	for _, name := range envName.FindAllString(line, -1) {
		entry, set := e.variables[name]
		if assigns || !set {
			entry.fault = e.faultHere("write NAME=value, or start a comment with #")
			e.variables[name] = entry
		}
	}
}

func (e *envReader) faultHere(text string) *fault { return new(faultAt(e.path, e.line, text)) }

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
		if earlier[m[1]].line > 0 || m[1] == "{" || os.Getenv(m[1]) != "" {
			return size, "seems to refer to another variable, which env_file does not expand; " +
				"write the value out, or put it in single quotes to keep the $"
		}
	}
	return size, ""
}

package crontab

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// maxOutput is the size of the largest belfry.yaml that loads.
const maxOutput = 4 << 20

// Source says what a crontab is and where it ran.
type Source struct {
	Name   string // for messages
	System bool   // a user follows each schedule, as in /etc/crontab
	Zone   string // the host's, by its IANA name
	// Home returns a user's home folder, or nothing. The empty user is the crontab's owner.
	Home func(user string) string
}

// Result is a file to print, and what its reader must be told.
type Result struct {
	Text     string
	Tasks    int
	Warnings []string
}

const preamble = `# Imported from a crontab. As under cron, a task has no time limit (timeout: none)
# and a time that passes while Belfry is down is not made up for (catch_up: none).
`

// Import makes the belfry.yaml that does what a crontab did. The error has a line for each fault.
func Import(r io.Reader, from Source) (Result, error) {
	p := parser{Source: from, warnedUsers: map[string]bool{}}
	if err := p.parse(r); err != nil {
		return Result{}, err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%stimezone: %s\n\ntasks:", preamble, literal(from.Zone))
	taken := names{}
	for _, e := range p.entries {
		e.write(&out, taken.of(e.command))
		if out.Len() > maxOutput {
			return Result{}, fmt.Errorf("with its variables under each task, "+
				"%s would be over the limit of 4 MiB for belfry.yaml", from.Name)
		}
	}
	return Result{Text: out.String(), Tasks: len(p.entries), Warnings: p.warnings}, nil
}

func (e entry) write(out *strings.Builder, name string) {
	fmt.Fprintf(out, "\n  %s:\n", scalar(name))
	key := func(key, value string, quote func(string) string) {
		if value != "" {
			fmt.Fprintf(out, "    %s: %s\n", key, quote(value))
		}
	}
	key("description", e.description, literal)
	key("schedule", e.schedule, strconv.Quote)
	key("timezone", valueOf(e.variables, "CRON_TZ"), literal)
	key("command", e.command, scalar)
	key("stdin", e.stdin, scalar)
	key("shell", valueOf(e.variables, "SHELL"), literal)
	key("dir", e.dir, literal)
	key("timeout", "none", scalar)
	if e.schedule != "" {
		key("catch_up", "none", scalar)
	}
	if len(e.variables) > 0 {
		out.WriteString("    env:\n")
	}
	for _, v := range e.variables {
		fmt.Fprintf(out, "      %s: %s\n", scalar(v.name), literal(v.value))
	}
}

var needsQuotes = regexp.MustCompile(`^$|^[^\pL/_]|: | #|[: ]$|^(?i:null|true|false|yes|no|on|off)$`)

// scalar writes text on one line of YAML, with the lightest quotes that keep it.
func scalar(text string) string {
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(text) // YAML has all of Go's escapes
	case needsQuotes.MatchString(text):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}

// literal is scalar for a key in which belfry.yaml would replace ${NAME}.
func literal(text string) string {
	return scalar(strings.ReplaceAll(text, "${", "$${"))
}

package crontab

import (
	"path"
	"regexp"
	"strings"
)

var stepFromValue = regexp.MustCompile(`^(\w+)/(\d+)$`)

// reviewSchedule warns of what Belfry reads and Debian's cron does not.
func (p *parser) reviewSchedule(fields []string) {
	for _, part := range strings.FieldsFunc(strings.Join(fields, ","), func(r rune) bool { return r == ',' }) {
		if m := stepFromValue.FindStringSubmatch(part); m != nil {
			p.warn("Belfry reads %s as from %s to the end of the field in steps of %s, which Debian's cron does not; "+
				"check that the task should run at those times", part, m[1], m[2])
		} else if !portable.MatchString(strings.ToLower(part)) {
			p.warn("Debian's cron does not read %s as Belfry does; check the task's times with `belfry next`", part)
		}
	}
}

var (
	// notSyntax is text in which a | joins no commands of the line itself.
	notSyntax = regexp.MustCompile(`\\.|'[^']*'|"(\\.|[^"\\])*"|` + "`[^`]*`" + `|\$\([^()]*\)|[ \t]#.*`)
	// finalPipe captures the program at the end of a pipe that ends the line.
	finalPipe    = regexp.MustCompile(`[^|>]\|&?\s*([^\s|;&]+)(?:[^|;&]|[<>]&|&>)*;?\s*$`)
	grepProgram  = regexp.MustCompile(`^[efz]?grep$`)
	leadingTest  = regexp.MustCompile(`^(test|\[\[?)\s[^|;]*&&[^|;]*$`)
	usesHome     = regexp.MustCompile(`\$\{?HOME\b|(^|[\s=:>])~(/|\s|$)`)
	usesUserName = regexp.MustCompile(`\$\{?(LOGNAME|USER)\b`)
)

// reviewCommand warns of what did no harm under cron, which ignores exit codes and sets the user's variables.
func (p *parser) reviewCommand(e entry) {
	syntax := notSyntax.ReplaceAllString(e.command, "_")
	switch pipe := finalPipe.FindStringSubmatch(syntax); {
	case pipe != nil && grepProgram.MatchString(path.Base(pipe[1])):
		p.warn("the last command of a pipe decides the exit code, and grep exits with 1 when it prints nothing, " +
			"so this task fails when all is well; remove the grep, since the output goes to the history")
	case pipe != nil && !strings.Contains(syntax, "pipefail"):
		p.warn("the last command of a pipe decides the exit code, so a failure before it passes as ok; " +
			"remove the pipe, or set `shell: /bin/bash` and start the command with `set -o pipefail;`")
	case leadingTest.MatchString(syntax):
		p.warn("the task fails whenever the test before && is false; if that is no failure, write `if TEST; then COMMAND; fi`")
	}
	if e.dir == "" && usesHome.MatchString(e.command) {
		p.warn("$HOME and ~ will be those of Belfry's user; to keep cron's, set HOME under `env`")
	}
	if m := usesUserName.FindStringSubmatch(e.command); m != nil && valueOf(e.variables, m[1]) == "" {
		p.warn("$%s will come from Belfry's environment, not from the crontab's user; set it under `env`", m[1])
	}
}

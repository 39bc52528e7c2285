package crontab

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/runner/schedule"
)

// entry is a line that runs a command.
type entry struct {
	description    string
	schedule       string // empty for a task that is started by hand
	command, stdin string
	dir            string
	variables      []variable
}

var (
	userName   = regexp.MustCompile(`^\w[\w.@-]*\$?$`)
	commonUser = regexp.MustCompile(`^(root|www-data|nobody|apache|deploy|ubuntu)[ \t]`)
	sixthField = regexp.MustCompile(`^[\d*?][\d*,/-]*[ \t]`)
)

func (p *parser) entry(line, description string) (err error) {
	e := entry{description: description, variables: p.variables}
	e.schedule, line, err = p.cutSchedule(line)
	if err != nil {
		return err
	}
	if sixthField.MatchString(line) {
		return errors.New("the schedule has a sixth field, and cron takes five; remove the seconds or the year")
	}
	var user string
	if p.System {
		user, line = cutWord(line)
		if !userName.MatchString(user) || line == "" {
			return errors.New("a system crontab has a user and then a command after the schedule; " +
				"for a user's own crontab, leave out --system")
		}
	} else if m := commonUser.FindStringSubmatch(line); m != nil {
		p.warn("the command starts with %q; if that is a user, import again with --system", m[1])
	}
	e.command, e.stdin = p.cutStdin(line)
	if strings.TrimSpace(e.command) == "" {
		return errors.New("there is no command after the schedule")
	}
	e.dir = p.folder(user)
	if e.dir != "" && valueOf(e.variables, "HOME") == "" {
		e.variables = withVariable(e.variables, variable{"HOME", e.dir})
	}
	p.reviewCommand(e)
	p.entries = append(p.entries, e)
	return nil
}

func (p *parser) cutSchedule(line string) (expression, rest string, err error) {
	fields := make([]string, 5)
	switch first, _ := cutWord(line); {
	case first == "export":
		return "", "", errors.New("a crontab has no `export`; write NAME=value")
	case line[0] == '@':
		fields = fields[:1]
	case !strings.ContainsAny(line[:1], "*0123456789"):
		return "", "", errors.New("this is not a schedule with a command, NAME=value or a comment; " +
			"a command cannot go on from the line above")
	}
	for i := range fields {
		fields[i], line = cutWord(line)
	}
	expression = strings.TrimSpace(strings.Join(fields, " "))
	_, err = schedule.Parse(expression)
	switch {
	case err == nil:
		p.reviewSchedule(fields)
		return expression, line, nil
	case strings.EqualFold(expression, "@reboot"):
		p.warn("@reboot has no counterpart, so this is a manual task; start it with `belfry run` from a systemd unit")
	case namesNoDay(fields):
		p.warn("%q never comes, so this is a manual task", expression)
	default:
		return "", "", err
	}
	return "", line, nil
}

// namesNoDay finds a date such as 31 February, by which people switch a line off:
// the day and the month are each valid without the other.
func namesNoDay(f []string) bool {
	valid := func(day, month string) bool {
		_, err := schedule.Parse(fmt.Sprintln(f[0], f[1], day, month, f[4]))
		return err == nil
	}
	return len(f) == 5 && valid(f[2], "*") && valid("*", f[3])
}

// cutStdin ends the command at the first bare %, whatever the quotes around it.
func (p *parser) cutStdin(text string) (command, stdin string) {
	end := 0
	for ; end < len(text) && text[end] != '%'; end++ {
		if text[end] == '\\' && end+1 < len(text) {
			end++
		}
	}
	if strings.Contains(text[:end], `\\`) {
		p.warn(`Debian's cron reads \\ as one backslash, and so did the import; ` +
			`if cronie ran this line, put the second one back`)
	}
	command = strings.NewReplacer(`\%`, "%", `\\`, `\`).Replace(text[:end])
	if end == len(text) {
		return command, ""
	}
	p.warn("cron ends the command at its first %% and sends the rest to stdin, and so does the task; " +
		"if that is a mistake, as in `date +%%F`, write \\%% and import again")
	stdin = strings.NewReplacer(`\%`, "%", "%", "\n").Replace(text[end+1:])
	if stdin != "" && !strings.HasSuffix(stdin, "\n") {
		stdin += "\n"
	}
	return command, stdin
}

// folder is where cron would start a command of that user.
func (p *parser) folder(user string) string {
	dir := valueOf(p.variables, "HOME")
	if dir == "" {
		dir = p.Home(user)
	}
	if p.warnedUsers[user] {
		return dir
	}
	p.warnedUsers[user] = true
	if user != "" {
		p.warn("the commands of %s will run as Belfry's own user; if they need more, put `sudo -u %s` before them", user, user)
	}
	if dir == "" {
		p.warn("this user has no home folder on this host, so the commands start in the folder of belfry.yaml; " +
			"set `dir` if that matters")
	}
	return dir
}

// Package crontab turns a crontab into belfry.yaml, by the rules of Debian's
// cron, and the tasks that an outside cron starts into a crontab.
package crontab

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/internal/textfile"
)

const (
	maxSize      = 256 << 10
	maxEntries   = 1000
	maxVariables = 200
	maxFaults    = 20
	blanks       = " \t"
)

// parser reads a crontab from top to bottom.
type parser struct {
	Source
	line        int
	comments    []string
	variables   []variable
	entries     []entry
	warnedUsers map[string]bool
	warnings    []string
}

func (p *parser) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf("%s:%d: %s", p.Name, p.line, fmt.Sprintf(format, args...)))
}

// parse returns an error with a line for each fault.
func (p *parser) parse(r io.Reader) error {
	text, err := textfile.Read(r, p.Name, maxSize)
	if err != nil {
		return err
	}
	var faults []error
	for line := range strings.SplitSeq(text, "\n") {
		p.line++
		if err := p.read(strings.Trim(line, blanks)); err != nil {
			faults = append(faults, fmt.Errorf("%s:%d: %w", p.Name, p.line, err))
		}
		switch {
		case len(faults) == maxFaults:
			return errors.Join(append(faults, fmt.Errorf("stopped after %d faults", maxFaults))...)
		case len(p.entries) > maxEntries, len(p.variables) > maxVariables:
			return fmt.Errorf("%s:%d: this is over the limit of %d commands and %d variables",
				p.Name, p.line, maxEntries, maxVariables)
		}
	}
	if len(faults) == 0 && len(p.entries) == 0 {
		return fmt.Errorf("%s has no line with a schedule and a command", p.Name)
	}
	return errors.Join(faults...)
}

func (p *parser) read(line string) error {
	if strings.ContainsFunc(line, textfile.NotText) {
		return errors.New("this line holds a control character or is not UTF-8; save the file as UTF-8 text")
	}
	if strings.HasPrefix(line, "#") {
		p.comment(strings.Trim(strings.TrimLeft(line, "#"), blanks))
		return nil
	}
	description := strings.Join(p.comments, " ")
	p.comments = nil
	if line == "" {
		return nil
	}
	var err error
	if m := assignment.FindStringSubmatch(line); m != nil {
		err = p.assign(m[1], m[2])
	} else {
		err = p.entry(line, description)
	}
	if noBreakSpace.MatchString(line) {
		if err != nil {
			return errors.New("this line has a no-break space, as text copied from a web page can; type ordinary spaces")
		}
		p.warn("this line has a no-break space, at which neither cron nor a shell splits words; " +
			"if that is a mistake, type an ordinary one")
	}
	return err
}

var (
	noBreakSpace = regexp.MustCompile(`[^\P{Zs} ]`)
	// columnHeader ends the instructions at the top of a new crontab, and those of `crontab -l`.
	columnHeader = regexp.MustCompile(`(?i)^(m\s+h\s+dom\s|(\*\s+){5}(user-name|command)\b|\(Cron version)`)
	commentedOut = regexp.MustCompile(`^(@(reboot|hourly|daily|midnight|weekly|monthly|yearly|annually)|` +
		`([\d*][\d*,/-]*\s+){3}\S+\s+\S+)\s+\S`)
)

func (p *parser) comment(text string) {
	switch {
	case columnHeader.MatchString(text):
		p.comments = nil
	case commentedOut.MatchString(text):
		p.comments = nil
		p.warn("this command is commented out, and was not imported")
	case strings.Trim(text, "-=*#_ \t") != "":
		p.comments = append(p.comments, strings.TrimRight(text, "# \t"))
	}
}

// cutWord splits off what comes before the first blank.
func cutWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, blanks); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], blanks)
	}
	return text, ""
}

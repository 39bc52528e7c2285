package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const maxFaults = 20

// reader is the state of one reading of the file. It goes on after a fault, so
// that one attempt shows the user all that there is to fix.
type reader struct {
	config    *Config
	dir       string
	variables map[string]variable // from env_file
	envUnread bool                // env_file is there, but could not be read
	hidden    []string            // secrets kept out of a command's environment
	expanded  int                 // bytes that variables have put in
	// runningZone is set in a reload, which cannot change the zone of the whole process.
	runningZone *time.Location
	faults      []fault
	failures    int // faults met, repeats included
}

// zone is the time zone of what has none of its own.
func (r *reader) zone() *time.Location { return cmp.Or(r.runningZone, r.config.Location) }

type fault struct {
	line int
	text string
}

// fault records a message once, however many aliases lead to its line.
func (r *reader) fault(line int, text string) {
	r.failures++
	if f := (fault{line, text}); len(r.faults) <= maxFaults && !slices.Contains(r.faults, f) {
		r.faults = append(r.faults, f)
	}
}

// clean runs read and reports whether it found no fault. Checks that build on
// a faulty value would only repeat its fault in other words.
func (r *reader) clean(read func()) bool {
	before := r.failures
	read()
	return r.failures == before
}

func (r *reader) gaveUp() bool { return len(r.faults) > maxFaults }

func (r *reader) err() error {
	if len(r.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(r.faults, func(a, b fault) int { return cmp.Compare(a.line, b.line) })
	var lines []string
	for _, f := range r.faults[:min(len(r.faults), maxFaults)] {
		if f.line == 0 {
			lines = append(lines, f.text)
		} else {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", r.config.Path, f.line, f.text))
		}
	}
	if r.gaveUp() {
		lines = append(lines, fmt.Sprintf("%s: stopped after %d faults", r.config.Path, maxFaults))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// path resolves name against the folder of the file.
func (r *reader) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.dir, name)
}

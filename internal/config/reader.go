package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/source"
)

const maxFaults = 20

// reader is the state of one reading of the configuration. It goes on after a
// fault, so that one attempt shows the user all that there is to fix.
type reader struct {
	config     *Config
	main       *file
	hasInclude bool
	allowance  allowance
	hidden     []string // secrets kept out of a command's environment
	// parentVariables is the environment of the belfry whose command started this one with the same file.
	parentVariables map[string]string
	expanded        int // bytes that variables have put in
	// runningZone is set in a reload, which cannot change the zone of the whole process.
	runningZone *time.Location
	taskRenames renames
	jobRenames  renames
	faults      []fault
	failures    int // faults met, repeats included
	// taskNames has every task of every file, also those that are yet to be read.
	taskNames []string
	afterKeys []afterKey
}

func newReader(path string, opened openSources, runningZone *time.Location) *reader {
	return &reader{
		runningZone:     runningZone,
		parentVariables: startedBy.variablesFor(path),
		allowance:       allowance{bytes: maxFileSize, marks: maxMarks, expanded: maxExpanded},
		config: &Config{
			Path:     path,
			Listen:   DefaultListen,
			Location: time.UTC,
			Sources:  map[string]*source.Source{},
			pools:    map[string]*definedPool{},
			places:   map[definition]position{},
			opened:   opened,
		},
	}
}

// zone is the time zone of what has none of its own in v's file.
func (v value) zone() *time.Location {
	return cmp.Or(v.file.zone, v.r.runningZone, v.r.config.Location)
}

// record keeps a fault once, however many aliases lead to its line.
func (r *reader) record(f fault) {
	r.failures++
	if !r.gaveUp() && !slices.Contains(r.faults, f) {
		r.faults = append(r.faults, f)
	}
}

// faultless runs read and reports whether it found no fault. Checks that build on
// a faulty value would only repeat its fault in other words.
func (r *reader) faultless(read func()) bool {
	before := r.failures
	read()
	return r.failures == before
}

func (r *reader) gaveUp() bool { return len(r.faults) > maxFaults }

// err has a line for each fault, and is nil if there is none.
func (r *reader) err() error {
	slices.SortStableFunc(r.faults, inFileOrder)
	var errs []error
	for _, f := range r.faults[:min(len(r.faults), maxFaults)] {
		errs = append(errs, f)
	}
	if r.gaveUp() {
		errs = append(errs, fmt.Errorf("%s: stopped after %d faults", r.config.Path, maxFaults))
	}
	return errors.Join(errs...)
}

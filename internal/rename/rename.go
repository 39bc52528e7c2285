// Package rename carries the records of a task or a job type over to its new name.
//
// The old name keeps its row in belfry_tasks or belfry_job_types, with renamed_to set, so that a
// node with an older file starts nothing under it. The row is paused too, which older releases obey.
// The new name may have records already, as when renamed_from was added late. The two are merged.
package rename

import (
	"fmt"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/internal/naming"
)

// Pair is one rename.
type Pair struct{ Old, New string }

// Validate says why a name cannot have been renamed from Old, which may be empty.
func (p Pair) Validate() error {
	if p.Old == "" {
		return nil
	}
	if err := naming.Check(p.Old); err != nil {
		return fmt.Errorf("renamed_from: %w", err)
	}
	if p.Old == p.New {
		return fmt.Errorf("renamed_from is the name that it had before, and cannot be %s itself", p.New)
	}
	return nil
}

// Names has, for each name that is defined, the one that it was renamed from, or "".
type Names map[string]string

// Conflict says why the rename of one name does not fit the others.
func (names Names) Conflict(name string) error {
	old := names[name]
	if old == "" {
		return nil
	}
	if _, defined := names[old]; defined {
		return fmt.Errorf("%s cannot be renamed from %s, which is still defined", name, old)
	}
	for _, other := range slices.Sorted(maps.Keys(names)) {
		if other != name && names[other] == old {
			return fmt.Errorf("%s and %s cannot both be renamed from %s", name, other, old)
		}
	}
	return nil
}

// TakenError refuses a rename from a name whose records have gone to a third one.
type TakenError struct {
	Pair
	By string
}

func (e *TakenError) Error() string {
	return fmt.Sprintf("%s cannot be renamed from %s, which has become %s; write `renamed_from: %[3]s`", e.New, e.Old, e.By)
}

// Changes is what some definitions ask of the stored names.
type Changes struct {
	Renames []Pair
	// Reused has the old names that are defined beside their new ones, and so start afresh.
	Reused []string
	// Outdated has the names that are defined although they have been renamed.
	Outdated []Pair
}

// Changes compares the names with renamedTo, which has the new name of each stored one that was renamed.
func (names Names) Changes(renamedTo map[string]string) (Changes, error) {
	var c Changes
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if err := names.Conflict(name); err != nil {
			return Changes{}, err
		}
		old := names[name]
		successor := renamedTo[name]
		_, successorDefined := names[successor]
		switch {
		case successorDefined:
			c.Reused = append(c.Reused, name)
		case successor != "" && successor != old:
			c.Outdated = append(c.Outdated, Pair{Old: name, New: successor})
			continue
		}
		switch taken := renamedTo[old]; {
		case old == "" || taken == name:
		case taken != "":
			return Changes{}, &TakenError{Pair: Pair{Old: old, New: name}, By: taken}
		default:
			c.Renames = append(c.Renames, Pair{Old: old, New: name})
		}
	}
	return c, nil
}

// OutdatedWords tells whoever still defines the old name what to do.
func (p Pair) OutdatedWords() string {
	return fmt.Sprintf("%s was renamed to %s, and nothing starts under the old name; "+
		"use the new one, or write `renamed_from: %[2]s` to rename it back", p.Old, p.New)
}

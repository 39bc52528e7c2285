package advice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/rename"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	// newFor is how long a name counts as new.
	newFor = 7 * 24 * time.Hour
	// inUseFor is how long before a new name appeared the old one must have run. It covers a monthly task.
	inUseFor = 35 * 24 * time.Hour
)

// Rename is a sentence about the name of one task or job type.
type Rename struct{ Name, Sentence string }

// successions has, for each new name, the vanished ones that it could have replaced.
type successions map[string][]string

// ForTaskRenames names the tasks that look renamed but lack renamed_from, and those whose name is a former one.
func ForTaskRenames(ctx context.Context, database *db.DB, tasks []task.Task) ([]Rename, error) {
	rows, err := database.ListTasks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tasks: %w", err)
	}
	names := rename.Names{}
	for _, t := range tasks {
		names[t.Name] = t.RenamedFrom
	}
	now := database.Now()
	renamedTo := map[string]string{}
	firstSeen := map[string]time.Time{}
	for _, row := range rows {
		renamedTo[row.Name] = row.RenamedTo
		firstSeen[row.Name] = row.FirstSeenAt
	}
	possible := successions{}
	for _, t := range tasks {
		appeared, known := firstSeen[t.Name]
		if !known {
			appeared = now
		}
		for _, old := range rows {
			endedThen := !old.LastRunAt.After(appeared) && appeared.Sub(old.LastRunAt) < inUseFor
			if now.Sub(appeared) < newFor && endedThen && old.RenamedTo == "" {
				possible.add(names, t.Name, old.Name)
			}
		}
	}
	const loss = "or it starts with no history, and runs dates again that are done"
	return append(possible.likely(loss), forFormerNames(names, renamedTo)...), nil
}

// ForJobRenames is ForTaskRenames for job types.
func ForJobRenames(ctx context.Context, database *db.DB, types []job.Type) ([]Rename, error) {
	rows, err := database.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	names := rename.Names{}
	for _, t := range types {
		names[t.Name] = t.RenamedFrom
	}
	renamedTo := map[string]string{}
	stored := map[string]db.BelfryJobType{}
	for _, row := range rows {
		renamedTo[row.Name] = row.RenamedTo
		stored[row.Name] = row
	}
	possible := successions{}
	for _, t := range types {
		for _, old := range rows {
			if mayReplace(stored[t.Name], old, database.Now()) {
				possible.add(names, t.Name, old.Name)
			}
		}
	}
	const loss = "or the jobs with the old name wait for ever"
	return append(possible.likely(loss), forFormerNames(names, renamedTo)...), nil
}

// mayReplace reports whether a type, whose row may be missing, came after another that no node has worked since.
func mayReplace(current, old db.BelfryJobType, now time.Time) bool {
	if !old.Defined || old.RenamedTo != "" || strings.HasPrefix(old.Name, "belfry.") {
		return false
	}
	inUse := old.Pending > 0 || old.ServedAt != nil && now.Sub(*old.ServedAt) < newFor
	servedElsewhere := current.ServedAt != nil && old.ServedAt != nil && current.ServedAt.Sub(*old.ServedAt) < time.Minute
	return inUse && !servedElsewhere && (current.ID == 0 || current.ID > old.ID)
}

// add leaves out a name that says where it came from, and an old one that is still defined or is spoken for.
func (s successions) add(names rename.Names, name, old string) {
	for defined, renamedFrom := range names {
		if old == defined || old == renamedFrom {
			return
		}
	}
	if names[name] == "" {
		s[name] = append(s[name], old)
	}
}

// likely takes the only pair that there is, and else those whose names share the most words.
func (s successions) likely(loss string) (all []Rename) {
	for name, candidates := range s {
		old := slices.MaxFunc(candidates, func(a, b string) int { return sharedWords(name, a) - sharedWords(name, b) })
		if sharedWords(name, old) == 0 && (len(s) > 1 || len(candidates) > 1) {
			continue
		}
		sentence := fmt.Sprintf("It is new, and %s is gone. If it was renamed, write `renamed_from: %[1]s`, %s.", old, loss)
		all = append(all, Rename{Name: name, Sentence: sentence})
	}
	slices.SortFunc(all, func(a, b Rename) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func sharedWords(a, b string) (shared int) {
	words := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("._-", r) })
	}
	for _, word := range words(a) {
		if slices.Contains(words(b), word) {
			shared++
		}
	}
	return shared
}

func forFormerNames(names rename.Names, renamedTo map[string]string) (all []Rename) {
	changes, err := names.Changes(renamedTo)
	if taken, ok := errors.AsType[*rename.TakenError](err); ok {
		return []Rename{{Name: taken.New, Sentence: "Belfry will not start: " + err.Error() + "."}}
	}
	for _, p := range changes.Outdated {
		all = append(all, Rename{Name: p.Old, Sentence: p.OutdatedWords() + "."})
	}
	return all
}

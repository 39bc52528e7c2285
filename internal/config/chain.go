package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/runner/task"
)

// afterKey is a task's `after`, kept until every task has been read.
type afterKey struct {
	task  string
	value value
}

// after reads the names, in any letter case, as a trigger does.
func (v value) after(taskName string) (names []string) {
	for _, name := range each(value.text)(v) {
		name = strings.ToLower(strings.TrimSpace(name))
		if slices.Contains(names, name) {
			v.fail("%s is named twice; keep one", shown(name))
		}
		names = append(names, name)
		switch known := v.r.taskNames; {
		case name == taskName:
			v.fail("a task cannot start after itself")
		case len(known) == 1:
			v.fail("there is no task %s; add it under `tasks:`", shown(name))
		case !slices.Contains(known, name):
			others := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return other == taskName })
			v.fail("there is no task %s; %s", shown(name), suggest(name, others))
		}
	}
	v.r.afterKeys = append(v.r.afterKeys, afterKey{taskName, v})
	return names
}

// checkChains finds the faults that take more than one task.
func (r *reader) checkChains() {
	tasks := map[string]task.Task{}
	g := chain.Graph{}
	for _, t := range r.config.Tasks {
		tasks[t.Name] = t
		g[t.Name] = t.After
	}
	var inCycle []string
	for _, key := range r.afterKeys {
		switch cycle := g.Cycle(key.task); {
		case slices.Contains(inCycle, key.task):
		case cycle != nil:
			key.value.fail("this is a cycle, so none of them could start: %s; remove one link", strings.Join(cycle, " after "))
			inCycle = append(inCycle, cycle...)
		case r.config.firesOnSchedule(key.task):
			// A step with no schedule and no dates only passes on the dates of those before it.
			hasOwnDates := func(name string) bool { return tasks[name].Dates != "" || r.config.firesOnSchedule(name) }
			for _, source := range g.Sources(key.task, hasOwnDates) {
				if before, read := tasks[source]; read {
					key.checkSameDates(tasks[key.task], before)
				}
			}
		}
	}
}

func (c *Config) firesOnSchedule(name string) bool {
	s := c.ScheduleOf(name)
	return s != nil && !s.Expect
}

// checkSameDates makes sure that a due time of t stands for the date that before has run that day.
func (k afterKey) checkSameDates(t, before task.Task) {
	const why = "with `schedule` too, both must mean the same date"
	if t.Dates != before.Dates {
		k.value.fail("%s has %s and this task has %s; %s, so give them the same `dates`",
			before.Name, datesOf(before), datesOf(t), why)
	}
	if t.Location.String() != before.Location.String() {
		k.value.fail("%s is in the time zone %s and this task in %s; %s, so give them the same `timezone`",
			before.Name, before.Location, t.Location, why)
	}
}

func datesOf(t task.Task) string {
	if t.Dates == "" {
		return "no `dates`"
	}
	return fmt.Sprintf("`dates: %s`", t.Dates)
}

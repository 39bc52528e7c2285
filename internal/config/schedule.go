package config

import (
	"github.com/belfry-cron/belfry/runner/schedule"
)

// scheduleKeys are the keys that together describe a schedule.
type scheduleKeys struct {
	schedule.Schedule
	expression value
}

// fields returns `schedule`, then the owner's keys that mean nothing without it.
func (k *scheduleKeys) fields(own ...field) []field {
	table := []field{{"schedule", func(v value) { k.expression, k.Spec = v, v.spec() }}}
	for _, f := range own {
		table = append(table, field{f.key, func(v value) {
			if k.isScheduled() {
				f.read(v)
			} else {
				v.fail("this adjusts a `schedule`, and there is none; add one, or remove the key")
			}
		}})
	}
	return table
}

// watchFields returns the keys for missed runs. They follow those of fields,
// to which an `expect` is then no schedule.
func (k *scheduleKeys) watchFields() []field {
	return []field{
		{"expect", func(v value) {
			if k.isScheduled() {
				v.fail("there is already a `schedule` on line %d; keep that if Belfry starts the task, or this if an outside cron does", k.expression.line)
				return
			}
			k.expression, k.Spec, k.Expect = v, v.spec(), true
		}},
		{"grace", func(v value) {
			if k.Grace = v.duration(); !k.isScheduled() {
				v.fail("this is how late a run may be, and nothing says when one is due; add `schedule` or `expect`, or remove the key")
			}
		}},
	}
}

func (k *scheduleKeys) isScheduled() bool { return k.expression.given() }

func (k *scheduleKeys) addTo(c *Config) {
	if k.isScheduled() {
		c.Schedules = append(c.Schedules, k.Schedule)
	}
}

func (v value) spec() (spec schedule.Spec) {
	var text string
	if !v.r.clean(func() { text = v.text() }) {
		return spec
	}
	spec, err := schedule.Parse(text)
	switch {
	case err == nil:
	case text == v.node.Value:
		v.fail("%v", err)
	default: // the parser would quote what a variable holds
		v.fail(`%.60q is not a schedule; write five cron fields, @daily or "every 5m"`, v.node.Value)
	}
	return spec
}

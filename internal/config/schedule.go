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
	table := []field{{"schedule", k.readExpression}}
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

func (k *scheduleKeys) readExpression(v value) {
	k.expression = v
	k.Spec = v.spec()
}

// watchFields returns the keys for missed runs. They come after those of fields
// in a table, so that `retries` and `catch_up` do not take `expect` for a schedule.
func (k *scheduleKeys) watchFields() []field {
	return []field{
		{"expect", func(v value) {
			if k.isScheduled() {
				v.fail("there is already a `schedule` on line %d; "+
					"keep that if Belfry starts the task, or this if an outside cron does", k.expression.line)
				return
			}
			k.readExpression(v)
			k.Expect = true
		}},
		{"grace", func(v value) {
			k.Grace = v.duration()
			if !k.isScheduled() {
				v.fail("this is how late a run may be, and nothing says when one is due; " +
					"add `schedule` or `expect`, or remove the key")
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
	text, ok := v.tryText()
	if !ok {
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

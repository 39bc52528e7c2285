package config

import (
	"github.com/belfry-cron/belfry/runner/schedule"
)

// scheduleKeys are the keys that together describe a schedule.
type scheduleKeys struct {
	schedule.Schedule
	expression value
}

// fields returns `schedule`, then the keys that mean nothing without it:
// `catch_up` and the owner's own.
func (k *scheduleKeys) fields(own ...field) []field {
	table := []field{{"schedule", func(v value) { k.expression, k.Spec = v, v.spec() }}}
	for _, f := range append(own, field{"catch_up", into(&k.CatchUp, value.catchUp)}) {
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

func (v value) catchUp() schedule.CatchUp {
	return schedule.CatchUp(v.oneOf(string(schedule.Once), string(schedule.None)))
}

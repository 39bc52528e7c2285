package job

import (
	"maps"

	"github.com/belfry-cron/belfry/runner/action"
)

// capacityOf is nil for an action that takes any number of calls.
func capacityOf(a action.Action) action.Capacity {
	switch a := a.(type) {
	case action.Limited:
		return a.Capacity()
	case interface{ Unwrap() action.Action }:
		return capacityOf(a.Unwrap())
	}
	return nil
}

// capacities follows the limited actions, such as pools, that a group of workers has asked for room.
type capacities struct {
	// changed is signalled when one of them may have more room.
	changed chan struct{}
	stop    map[action.Capacity]func()
	// coming says that one had too little room in this round, and is making more.
	coming bool
}

func newCapacities() *capacities {
	return &capacities{changed: make(chan struct{}, 1), stop: map[action.Capacity]func(){}}
}

// available is how many of the wanted calls could start now.
func (c *capacities) available(capacity action.Capacity, wanted int) int {
	if c.stop[capacity] == nil {
		c.stop[capacity] = capacity.Notify(c.changed)
	}
	ready, coming := capacity.Available(wanted)
	if coming && ready < wanted {
		c.coming = true
	}
	return min(ready, wanted)
}

// keepOnly stops following those that none of these types has.
func (c *capacities) keepOnly(types map[string]*Type) {
	unused := maps.Clone(c.stop)
	for _, t := range types {
		delete(unused, capacityOf(t.Action))
	}
	for capacity, stop := range unused {
		stop()
		delete(c.stop, capacity)
	}
}

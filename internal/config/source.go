package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/source"
)

// source opens an entry of `sources`. A faulty one stays in the map as nil, so
// that the tasks that name it are not blamed as well.
func (r *reader) source(v value) {
	c := r.config
	c.Sources[v.key] = nil
	if naming.Check(v.key) != nil && v.key != "belfry" {
		v.fail("the name of a source is lower-case letters, digits, _ and -")
		return
	}
	key := sourceKey{v.key, v.address()}
	if key.address == "" {
		return
	}
	if c.opened[key] == nil {
		opened, err := source.Open(key.name, key.address)
		if err != nil {
			v.fail("%v", err)
			return
		}
		c.opened[key] = opened
	}
	c.Sources[v.key] = c.opened[key]
}

// source reads the name of a source.
func (v value) source() *source.Source {
	name, ok := v.tryText()
	if !ok {
		return nil
	}
	sources := v.r.config.Sources
	found, known := sources[name]
	switch {
	case known:
	case len(sources) == 0 || strings.Contains(name, ":"):
		v.fail("unknown source %s; give its address a name under `sources:`, and write that name here", shown(v.node.Value))
	default:
		v.fail("unknown source %s; %s", shown(v.node.Value), suggest(name, slices.Sorted(maps.Keys(sources))))
	}
	return found
}

package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A field is a key that a mapping may have, and the function that reads its value.
type field struct {
	key  string
	read func(value)
}

// into makes the reader of a field that is simply stored.
func into[T any](target *T, read func(value) T) func(value) {
	return func(v value) { *target = read(v) }
}

// keep makes the reader of a field that can be judged only along with others.
func keep(target *value) func(value) {
	return func(v value) { *target = v }
}

// fields reads a mapping with fixed keys, in the order of the table, so that a
// field can rely on those before it. A key with no value counts as absent.
// elsewhere says where a key belongs that people put here by mistake.
func (v value) fields(table []field, elsewhere map[string]string) {
	keys := make([]string, len(table))
	for i, f := range table {
		keys[i] = f.key
	}
	given := map[string]value{}
	for _, e := range v.entries() {
		place, misplaced := elsewhere[e.key]
		switch {
		case slices.Contains(keys, e.key):
			given[e.key] = e
		case v.key == "" && strings.HasPrefix(e.key, "x-"):
			// The top level keeps x- keys free, as a place for anchors.
		case misplaced:
			e.fault("`" + e.key + "` goes " + place)
		default:
			e.fault("unknown key " + unknownKey(e.key, keys, elsewhere))
		}
	}
	for _, f := range table {
		if e, ok := given[f.key]; ok && !e.absent() {
			f.read(e)
		}
	}
}

func unknownKey(key string, keys []string, elsewhere map[string]string) string {
	if _, ok := closest(key, keys); !ok {
		if other, ok := closest(key, slices.Sorted(maps.Keys(elsewhere))); ok {
			return shown(key) + "; did you mean `" + other + "`? It goes " + elsewhere[other]
		}
	}
	return shown(key) + "; " + suggest(key, keys)
}

// entries returns the values of a mapping in their order, followed by those
// that `<<` merges in and that it does not set itself.
func (v value) entries() []value {
	if !v.given() || v.absent() {
		return nil
	}
	if v.node.Kind != yaml.MappingNode {
		v.fail("expected `key: value` pairs, with a space after each colon, but found %s", v.kind())
		return nil
	}
	var own, merged []value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := follow(pair[0])
		e := v.child(key.Value, pair[1], pair[0].Line)
		if first, twice := lines[e.key]; twice {
			e.fault(fmt.Sprintf("duplicate key %s, first on line %d; keep one of the two", shown(e.key), first))
			continue
		}
		lines[e.key] = e.line
		switch {
		case key.Kind != yaml.ScalarNode:
			e.fault("a key must be a name; if this is a value that starts with { or [, put it in quotes")
		case key.ShortTag() == "!!merge":
			for _, from := range e.list() {
				merged = append(merged, from.entries()...)
			}
		default:
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if _, set := lines[e.key]; !set {
			lines[e.key] = e.line
			own = append(own, e)
		}
	}
	return own
}

// list returns the members of a list. Any other value is a list of one.
func (v value) list() []value {
	if v.node.Kind != yaml.SequenceNode {
		return []value{v}
	}
	members := make([]value, len(v.node.Content))
	for i, n := range v.node.Content {
		members[i] = v.child(v.key, n, n.Line)
	}
	return members
}

// each makes the reader of a list, which must not be empty, from that of a member.
func each[T any](read func(value) T) func(value) []T {
	return func(v value) []T {
		var all []T
		for _, member := range v.list() {
			all = append(all, read(member))
		}
		if len(all) == 0 {
			v.fail("the list is empty; fill it, or remove the key")
		}
		return all
	}
}

func follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

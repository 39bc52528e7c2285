package withhold

import (
	"reflect"
	"sync"
)

// A rule changes the values of one struct type.
type rule struct {
	of     reflect.Type
	change func(reflect.Value)
}

func ruleFor[T any](change func(*T)) rule {
	return rule{of: reflect.TypeFor[T](), change: func(v reflect.Value) { change(v.Addr().Interface().(*T)) }}
}

type rules struct {
	byType map[reflect.Type]rule
	// holding has the answers of holds.
	holding sync.Map
}

func newRules(list ...rule) *rules {
	r := &rules{byType: map[reflect.Type]rule{}}
	for _, one := range list {
		r.byType[one.of] = one
	}
	return r
}

// apply follows exported fields, slices, maps and pointers, and copies those that it changes.
func apply[T any](r *rules, value T) T {
	r.walk(reflect.ValueOf(&value).Elem())
	return value
}

// walk changes v, but nothing that v shares with another value.
func (r *rules) walk(v reflect.Value) {
	if !r.holds(v.Type()) || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(r.changedCopy(v.Elem()).Addr())
	case reflect.Map:
		copied := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, member := range v.Seq2() {
			copied.SetMapIndex(key, r.changedCopy(member))
		}
		v.Set(copied)
	case reflect.Slice:
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(copied, v)
		v.Set(copied)
		r.walkMembers(v)
	case reflect.Array:
		r.walkMembers(v)
	default:
		r.walkStruct(v)
	}
}

func (r *rules) walkMembers(v reflect.Value) {
	for i := range v.Len() {
		r.walk(v.Index(i))
	}
}

func (r *rules) walkStruct(v reflect.Value) {
	for i := range v.NumField() {
		if isFollowed(v.Type().Field(i)) {
			r.walk(v.Field(i))
		}
	}
	if one, ok := r.byType[v.Type()]; ok {
		one.change(v)
	}
}

func (r *rules) changedCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	r.walk(copied)
	return copied
}

// isFollowed includes an embedded struct of an unexported type, whose own fields can be set.
func isFollowed(field reflect.StructField) bool {
	return field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct
}

// holds reports whether a value of type t can contain one that has a rule.
func (r *rules) holds(t reflect.Type) bool {
	if known, ok := r.holding.Load(t); ok {
		return known.(bool)
	}
	found := r.search(t, map[reflect.Type]bool{})
	r.holding.Store(t, found)
	return found
}

func (r *rules) search(t reflect.Type, seen map[reflect.Type]bool) bool {
	if _, ok := r.byType[t]; ok {
		return true
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Array:
		return r.search(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if isFollowed(field) && r.search(field.Type, seen) {
				return true
			}
		}
		return false
	default:
		return false
	}
}

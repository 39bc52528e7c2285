package naming

import "strings"

// Scope is the names that somebody may know of: those that match a pattern, but none of Belfry's own,
// which hold the alerts of all the others. The zero value has every name.
type Scope Pattern

// IsLimited is false for the scope that has every name.
func (s Scope) IsLimited() bool { return s != "" }

// Has takes a name in any letter case.
func (s Scope) Has(name string) bool {
	name = strings.ToLower(name)
	return !s.IsLimited() || Pattern(s).Match(name) && !strings.HasPrefix(name, Reserved)
}

// Prefix is what all of its names start with.
func (s Scope) Prefix() string {
	prefix, _, _ := strings.Cut(string(s), "*")
	return prefix
}

// Within returns those of all whose name the scope has. It is never nil.
func Within[T any](s Scope, all []T, name func(T) string) []T {
	kept := make([]T, 0, len(all))
	for _, item := range all {
		if s.Has(name(item)) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Names is Within for plain names.
func (s Scope) Names(all []string) []string {
	return Within(s, all, func(name string) string { return name })
}

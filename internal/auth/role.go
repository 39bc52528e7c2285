package auth

import (
	"fmt"
	"slices"
	"strings"
)

// Role says what a user may do. Each role includes the ones before it.
type Role string

// The roles, from least to most.
const (
	Viewer   Role = "viewer"   // reads
	Operator Role = "operator" // also acts, and sees output, payloads and params
	Admin    Role = "admin"    // also manages users
)

var roles = []Role{Viewer, Operator, Admin}

// ParseRole reads a role's name in any letter case.
func ParseRole(name string) (Role, error) {
	role := Role(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(roles, role) {
		return "", fmt.Errorf("%w %q: use viewer, operator or admin", ErrInvalidRole, name)
	}
	return role, nil
}

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	need := slices.Index(roles, other)
	return need >= 0 && slices.Index(roles, r) >= need
}

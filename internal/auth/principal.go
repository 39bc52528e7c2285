package auth

import (
	"slices"

	"github.com/belfry-cron/belfry/internal/naming"
)

// Permission is one kind of thing that a principal may do.
type Permission string

// The permissions.
const (
	Read        Permission = "read"         // see lists and states
	ReadErrors  Permission = "read_errors"  // see an error's text, and not only its code
	ReadData    Permission = "read_data"    // see payloads, params, output, results and the audit log
	Run         Permission = "run"          // start tasks
	Enqueue     Permission = "enqueue"      // add jobs, and record a queue's results
	Operate     Permission = "operate"      // cancel, retry, pause and the like
	ManageUsers Permission = "manage_users" // add, change and remove users and tokens
)

var leastRoles = map[Permission]Role{
	Read:        Viewer,
	ReadErrors:  Viewer,
	ReadData:    Operator,
	Run:         Operator,
	Enqueue:     Operator,
	Operate:     Operator,
	ManageUsers: Admin,
}

// LeastRole is the lowest role that has p.
func (p Permission) LeastRole() Role { return leastRoles[p] }

// Principal is who is asking: a user or the holder of a token. The zero value
// is a stranger, who may do nothing.
type Principal struct {
	// Name is what the audit log and a run's history call them.
	Name        string
	Permissions []Permission
	// Only is limited for a token that may know of some tasks, job types and queues alone.
	Only naming.Scope
	// User is zero for a token.
	User User
}

// May reports whether p has a permission.
func (p Principal) May(permission Permission) bool {
	return slices.Contains(p.Permissions, permission)
}

// Without is p less one permission.
func (p Principal) Without(permission Permission) Principal {
	p.Permissions = slices.DeleteFunc(slices.Clone(p.Permissions), func(other Permission) bool { return other == permission })
	return p
}

// IsUser reports whether p is a person who has signed in.
func (p Principal) IsUser() bool { return p.User.ID != 0 }

// ForUser is a signed-in user, with the permissions of their role.
func ForUser(user User) Principal {
	p := Principal{Name: AuditName(user.Name), User: user}
	for permission, least := range leastRoles {
		if user.Role.Includes(least) {
			p.Permissions = append(p.Permissions, permission)
		}
	}
	return p
}

// ForAPIToken is the holder of the api_token.
func ForAPIToken() Principal {
	return Principal{Name: apiName, Permissions: []Permission{Read, ReadErrors, ReadData, Run, Enqueue, Operate}}
}

// ForCronToken is the holder of the cron_token, who goes by their network address.
func ForCronToken(address string) Principal {
	return Principal{Name: address, Permissions: []Permission{Run}}
}

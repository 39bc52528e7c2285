// Package auth keeps the dashboard's users, their passwords and their sessions. Its
// [Principal] is who is asking, a user or the holder of a token, and what they may do.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/belfry-cron/belfry/db"
)

// The ways in which a request about users can be wrong.
var (
	ErrInvalidName   = errors.New("invalid user name")
	ErrInvalidRole   = errors.New("unknown role")
	ErrShortPassword = errors.New("the password is too short")
	ErrExists        = errors.New("the user already exists")
	ErrNotFound      = errors.New("no such user")
	ErrLastAdmin     = errors.New("the last admin cannot be removed or demoted; add another admin first")
)

// firstAdmin is the name of the user that EnsureAdmin creates.
const firstAdmin = "admin"

// User is an account, without its password.
type User struct {
	ID        int64
	Name      string
	Role      Role
	CreatedAt time.Time
	// SingleSignOn is set for the user of an [Identity], who has no password.
	SingleSignOn bool
}

func userOf(row db.BelfryUser) User {
	return User{ID: row.ID, Name: row.Name, Role: Role(row.Role), CreatedAt: row.CreatedAt, SingleSignOn: row.PasswordHash == noPassword}
}

// Users is the set of accounts in one database.
type Users struct {
	// HashCost is the bcrypt cost of new passwords. Tests lower it.
	HashCost int

	db *db.DB
}

// New returns the accounts kept in database.
func New(database *db.DB) *Users {
	return &Users{HashCost: bcrypt.DefaultCost, db: database}
}

// Add creates a user.
func (u *Users) Add(ctx context.Context, name, password string, role Role) error {
	name = NormalName(name)
	if err := checkNewName(name); err != nil {
		return err
	}
	role, err := ParseRole(string(role))
	if err != nil {
		return err
	}
	if err := checkPassword(password); err != nil {
		return err
	}
	return u.insert(ctx, name, password, role)
}

func (u *Users) insert(ctx context.Context, name, password string, role Role) error {
	hash, err := u.hash(password)
	if err != nil {
		return err
	}
	err = u.db.InsertUser(ctx, db.InsertUserParams{Name: name, Role: string(role), PasswordHash: hash, CreatedAt: u.db.Now()})
	if db.IsDuplicate(err) {
		err = ErrExists
	}
	if err != nil {
		return fmt.Errorf("add user %q: %w", name, err)
	}
	return nil
}

// EnsureAdmin creates the user "admin" unless some admin exists. It takes
// password as given; if that is empty it makes a random one and returns it.
// Of several nodes that start together, only one creates the user.
func (u *Users) EnsureAdmin(ctx context.Context, password string) (generated string, err error) {
	admins, err := u.db.CountAdmins(ctx)
	if err != nil {
		return "", fmt.Errorf("look for an admin: %w", err)
	}
	if admins > 0 {
		return "", nil
	}
	if password == "" {
		generated = strings.ToLower(rand.Text()[:16])
		password = generated
	}
	switch err := u.insert(ctx, firstAdmin, password, Admin); {
	case errors.Is(err, ErrExists):
		return "", nil
	case err != nil:
		return "", err
	}
	return generated, nil
}

// SetPassword replaces a user's password, which ends their sessions.
func (u *Users) SetPassword(ctx context.Context, name, password string) error {
	if err := checkPassword(password); err != nil {
		return err
	}
	hash, err := u.hash(password)
	if err != nil {
		return err
	}
	n, err := u.db.SetUserPassword(ctx, db.SetUserPasswordParams{Name: NormalName(name), PasswordHash: hash})
	if err == nil && n == 0 {
		err = u.whyNoPassword(ctx, name)
	}
	if err != nil {
		return fmt.Errorf("set the password of %q: %w", name, err)
	}
	return nil
}

func (u *Users) whyNoPassword(ctx context.Context, name string) error {
	_, err := u.db.GetUser(ctx, NormalName(name))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return cmp.Or(err, ErrSingleSignOn)
}

// SetRole changes a user's role, from their next request on, and returns the
// one they had. The last admin stays one.
func (u *Users) SetRole(ctx context.Context, name string, role Role) (was Role, err error) {
	if role, err = ParseRole(string(role)); err != nil {
		return "", err
	}
	err = u.db.Tx(ctx, func(tx *db.Tx) error {
		user, lastAdmin, err := lockUser(ctx, tx, name)
		if err != nil {
			return err
		}
		if user.PasswordHash == noPassword {
			return ErrSingleSignOn
		}
		if lastAdmin && role != Admin {
			return ErrLastAdmin
		}
		was = Role(user.Role)
		return tx.SetUserRole(ctx, db.SetUserRoleParams{ID: user.ID, Role: string(role)})
	})
	if err != nil {
		return "", fmt.Errorf("set the role of %q: %w", name, err)
	}
	return was, nil
}

// Remove deletes a user and ends their sessions. The last admin stays.
func (u *Users) Remove(ctx context.Context, name string) error {
	err := u.db.Tx(ctx, func(tx *db.Tx) error {
		user, lastAdmin, err := lockUser(ctx, tx, name)
		if err != nil {
			return err
		}
		if lastAdmin {
			return ErrLastAdmin
		}
		if err := tx.DeleteUserSessions(ctx, user.ID); err != nil {
			return err
		}
		if err := tx.DeleteReadsOfUser(ctx, user.ID); err != nil {
			return err
		}
		if err := tx.DeleteReader(ctx, user.ID); err != nil {
			return err
		}
		if err := tx.DeleteIdentity(ctx, user.ID); err != nil {
			return err
		}
		return tx.DeleteUser(ctx, user.ID)
	})
	if err != nil {
		return fmt.Errorf("remove user %q: %w", name, err)
	}
	return nil
}

// lockUser reads a user under the lock that keeps two admins from removing or
// demoting each other at once.
func lockUser(ctx context.Context, tx *db.Tx, name string) (user db.BelfryUser, lastAdmin bool, err error) {
	if err := tx.LockAdmins(ctx); err != nil {
		return user, false, err
	}
	user, err = tx.GetUser(ctx, NormalName(name))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return user, false, err
	}
	admins, err := tx.CountAdmins(ctx)
	return user, Role(user.Role) == Admin && admins == 1, err
}

// List returns all users by name.
func (u *Users) List(ctx context.Context) ([]User, error) {
	rows, err := u.db.ListUsers(ctx)
	if err != nil {
		return nil, fmt.Errorf("list users: %w", err)
	}
	users := make([]User, len(rows))
	for i, row := range rows {
		users[i] = userOf(row)
	}
	return users, nil
}

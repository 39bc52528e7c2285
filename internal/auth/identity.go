package auth

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// IdentityLifetime is how long a single sign-on lasts. It is short, since only a sign-in tells that somebody has left a group.
const IdentityLifetime = 12 * time.Hour

// noPassword is the password hash of a user of single sign-on.
const noPassword = ""

var (
	// ErrNoRole refuses an identity that is in none of the groups.
	ErrNoRole = errors.New("you are in none of the groups that may use Belfry; ask an administrator to add you to one")
	// ErrSingleSignOn refuses a change that is the provider's to make.
	ErrSingleSignOn = errors.New("this user has single sign-on, so their password and role are set at the provider")
)

// Identity is somebody for whom an OpenID provider vouches. Issuer and Subject alone say who.
type Identity struct {
	Issuer, Subject string
	// Names are what a new user could be called, the best first.
	Names []string
	// Role is "" for somebody who may not sign in.
	Role Role
}

func (i Identity) digest() string { return hashToken(i.Issuer + "\n" + i.Subject) }

// SignedOn is the outcome of a single sign-on.
type SignedOn struct {
	Token string
	Name  string
	// FormerRole is "" for a new user.
	FormerRole Role
}

// SignOn starts a session for an identity. Its first makes a user, and each sets the
// role. An identity with no role is refused, and loses the sessions that it has.
func (u *Users) SignOn(ctx context.Context, identity Identity) (SignedOn, error) {
	user, err := u.db.GetUserOfIdentity(ctx, identity.digest())
	isNew := errors.Is(err, sql.ErrNoRows)
	switch {
	case isNew && identity.Role == "":
		return SignedOn{}, ErrNoRole
	case isNew:
		user, err = u.addIdentity(ctx, identity)
	case err != nil:
	case identity.Role == "":
		if err := u.SignOut(ctx, user.ID); err != nil {
			return SignedOn{}, err
		}
		return SignedOn{}, ErrNoRole
	default:
		err = u.db.SetUserRole(ctx, db.SetUserRoleParams{ID: user.ID, Role: string(identity.Role)})
	}
	if err != nil {
		return SignedOn{}, fmt.Errorf("sign on: %w", err)
	}
	signedOn := SignedOn{Name: user.Name}
	if !isNew {
		signedOn.FormerRole = Role(user.Role)
	}
	signedOn.Token, err = u.startSession(ctx, user.ID, user.PasswordVersion, IdentityLifetime)
	return signedOn, err
}

// addIdentity makes a user under the first name that is free.
func (u *Users) addIdentity(ctx context.Context, identity Identity) (db.BelfryUser, error) {
	for _, name := range identity.userNames() {
		err := u.db.Tx(ctx, func(tx *db.Tx) error {
			row := db.InsertUserParams{Name: name, Role: string(identity.Role), PasswordHash: noPassword, CreatedAt: tx.Now}
			if err := tx.InsertUser(ctx, row); err != nil {
				return err
			}
			return tx.InsertIdentity(ctx, db.InsertIdentityParams{Digest: identity.digest(), Name: name})
		})
		if err != nil && !db.IsDuplicate(err) {
			return db.BelfryUser{}, err
		}
		// After a duplicate, this finds the user whom another tab has just made.
		user, err := u.db.GetUserOfIdentity(ctx, identity.digest())
		if !errors.Is(err, sql.ErrNoRows) {
			return user, err
		}
	}
	return db.BelfryUser{}, ErrExists
}

var notInAName = regexp.MustCompile(`[^\pL\pM\pN._@+-]+`)

// userNames ends with one that no other identity has. The name "admin" is kept for EnsureAdmin.
func (i Identity) userNames() []string {
	var names []string
	for _, name := range i.Names {
		name = strings.Trim(notInAName.ReplaceAllString(NormalName(name), "-"), "-")
		if validName.MatchString(name) {
			names = append(names, name)
		}
	}
	stem := "user"
	if len(names) > 0 {
		stem = names[0]
	}
	names = append(names, fmt.Sprintf("%.55s-%.8s", stem, i.digest()))
	return slices.DeleteFunc(names, func(name string) bool { return name == firstAdmin || namesAProgram(name) })
}

package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// SessionLifetime is how long a sign-in with a password lasts.
const SessionLifetime = 14 * 24 * time.Hour

var (
	// ErrWrongPassword also stands for an unknown user, so that nobody can probe for names.
	ErrWrongPassword = errors.New("wrong user name or password")
	// ErrNoSession means that a token is unknown, has expired or was ended.
	ErrNoSession = errors.New("not signed in")
)

// SignIn checks a password and starts a session. Only a hash of the returned
// token is stored. It also clears away the sessions that have expired.
func (u *Users) SignIn(ctx context.Context, name, password string) (token string, err error) {
	name = NormalName(name)
	if !validName.MatchString(name) {
		return "", ErrWrongPassword
	}
	user, err := u.db.GetUser(ctx, name)
	if errors.Is(err, sql.ErrNoRows) || err == nil && user.PasswordHash == noPassword {
		// Take as long as a wrong password does.
		_, _ = u.hash(password)
		return "", ErrWrongPassword
	}
	if err != nil {
		return "", fmt.Errorf("sign in: %w", err)
	}
	if !matches(user.PasswordHash, password) {
		return "", ErrWrongPassword
	}
	return u.startSession(ctx, user.ID, user.PasswordVersion, SessionLifetime)
}

// ChangePassword replaces a password for someone who knows it. That ends all of
// the user's sessions, so it returns the token of a new one.
func (u *Users) ChangePassword(ctx context.Context, name, old, password string) (token string, err error) {
	if err := checkPassword(password); err != nil {
		return "", err
	}
	user, err := u.db.GetUser(ctx, NormalName(name))
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrNoSession
	}
	if err != nil {
		return "", fmt.Errorf("change the password: %w", err)
	}
	if !matches(user.PasswordHash, old) {
		return "", ErrWrongPassword
	}
	hash, err := u.hash(password)
	if err != nil {
		return "", err
	}
	// The version keeps this from undoing an admin's reset in the meantime.
	n, err := u.db.ReplaceUserPassword(ctx, db.ReplaceUserPasswordParams{
		ID:              user.ID,
		PasswordVersion: user.PasswordVersion,
		PasswordHash:    hash,
	})
	if err != nil {
		return "", fmt.Errorf("change the password: %w", err)
	}
	if n == 0 {
		return "", ErrNoSession
	}
	return u.startSession(ctx, user.ID, user.PasswordVersion+1, SessionLifetime)
}

func (u *Users) startSession(ctx context.Context, userID, passwordVersion int64, lifetime time.Duration) (token string, err error) {
	now := u.db.Now()
	if _, err := u.db.DeleteExpiredSessions(ctx, now); err != nil {
		return "", fmt.Errorf("delete expired sessions: %w", err)
	}
	token = rand.Text()
	err = u.db.InsertSession(ctx, db.InsertSessionParams{
		TokenHash:       hashToken(token),
		UserID:          userID,
		PasswordVersion: passwordVersion,
		ExpiresAt:       now.Add(lifetime),
	})
	if err != nil {
		return "", fmt.Errorf("start a session: %w", err)
	}
	return token, nil
}

// SignedIn returns the user whose session has this token.
func (u *Users) SignedIn(ctx context.Context, token string) (User, error) {
	row, err := u.db.GetSessionUser(ctx, db.GetSessionUserParams{TokenHash: hashToken(token), Now: u.db.Now()})
	if errors.Is(err, sql.ErrNoRows) {
		return User{}, ErrNoSession
	}
	if err != nil {
		return User{}, fmt.Errorf("look up the session: %w", err)
	}
	return userOf(row), nil
}

// SignOut ends a user's sessions, in every browser.
func (u *Users) SignOut(ctx context.Context, userID int64) error {
	if err := u.db.DeleteUserSessions(ctx, userID); err != nil {
		return fmt.Errorf("sign out: %w", err)
	}
	return nil
}

// CookieKey returns 64 random bytes that are the same on every node of the
// database, so that each accepts the cookies of the others.
func (u *Users) CookieKey(ctx context.Context) ([]byte, error) {
	const name = "cookie"
	fresh := make([]byte, 64)
	_, _ = rand.Read(fresh) // never fails
	if err := u.db.InsertKey(ctx, db.InsertKeyParams{Name: name, Secret: fresh}); err != nil && !db.IsDuplicate(err) {
		return nil, fmt.Errorf("store the cookie key: %w", err)
	}
	key, err := u.db.GetKey(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("read the cookie key: %w", err)
	}
	return key, nil
}

func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

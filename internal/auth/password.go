package auth

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"
)

// MinPasswordChars is the length of the shortest password that can be set.
const MinPasswordChars = 8

func checkPassword(password string) error {
	if utf8.RuneCountInString(password) < MinPasswordChars {
		return fmt.Errorf("%w: use at least %d characters", ErrShortPassword, MinPasswordChars)
	}
	return nil
}

// PasswordID tells a user's current password from every other, their own earlier
// ones included, and gives nothing of it away. A name that is no user's has one too.
type PasswordID string

// PasswordID returns what the Throttle counts guesses by. Because it comes from the
// database, a new password ends the wait on every node, whichever process set it.
func (u *Users) PasswordID(ctx context.Context, name string) (PasswordID, error) {
	name = NormalName(name)
	if !validName.MatchString(name) {
		return PasswordID(hashToken(name)), nil
	}
	user, err := u.db.GetUser(ctx, name)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return "", fmt.Errorf("look up the user: %w", err)
	}
	return PasswordID(hashToken(name + " " + user.PasswordHash)), nil
}

func (u *Users) hash(password string) (string, error) {
	hash, err := bcrypt.GenerateFromPassword(digest(password), u.HashCost)
	if err != nil {
		return "", fmt.Errorf("hash the password: %w", err)
	}
	return string(hash), nil
}

func matches(hash, password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), digest(password)) == nil
}

// digest lets all of a long passphrase count: bcrypt reads only 72 bytes.
func digest(password string) []byte {
	sum := sha256.Sum256([]byte(password))
	return base64.StdEncoding.AppendEncode(nil, sum[:])
}

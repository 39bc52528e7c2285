package auth

import (
	"crypto/sha256"
	"encoding/base64"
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

package token

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/naming"
)

// ErrExpired refuses the secret of a token whose time is over.
var ErrExpired = errors.New("the token has expired")

// secretPrefix lets people and scanners tell what a secret is, and spares the database other guesses.
const secretPrefix = "belfry_"

// useNotedEvery keeps a busy token from costing a write for each request.
const useNotedEvery = 10 * time.Minute

// Store is the tokens of one database. Nothing is cached, so a change holds on every node at once.
type Store struct {
	db    *db.DB
	audit *audit.Log
}

// NewStore returns the tokens kept in database, whose changes go to log.
func NewStore(database *db.DB, log *audit.Log) *Store { return &Store{db: database, audit: log} }

// Add creates a token. Its secret cannot be read again.
func (s *Store) Add(ctx context.Context, by string, r Request) (t Token, secret string, err error) {
	t, err = r.token(by, s.db.Now())
	if err != nil {
		return Token{}, "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	secret = secretPrefix + strings.ToLower(rand.Text())
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		err := tx.InsertToken(ctx, db.InsertTokenParams{
			Name: t.Name, SecretHash: hash(secret), Abilities: t.CanText(), Pattern: string(t.Only),
			CreatedBy: t.CreatedBy, CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt,
		})
		if err != nil {
			return err
		}
		details := audit.Details{Token: &audit.Token{Can: t.CanText(), Only: string(t.Only), ExpiresAt: t.ExpiresAt}}
		_, err = s.audit.Insert(ctx, tx, audit.Change{Who: by, Action: "token.add", Target: t.Name, Details: details})
		return err
	})
	if db.IsDuplicate(err) {
		err = ErrExists
	}
	if err != nil {
		return Token{}, "", fmt.Errorf("add the token %s: %w", t.Name, err)
	}
	return t, secret, nil
}

// Remove deletes a token.
func (s *Store) Remove(ctx context.Context, by, name string) error {
	name = NormalName(name)
	if !validName.MatchString(name) {
		return fmt.Errorf("%w: %.80q", ErrNotFound, name)
	}
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		found, err := tx.DeleteToken(ctx, name)
		if err != nil {
			return fmt.Errorf("remove the token %s: %w", name, err)
		}
		if found == 0 {
			return fmt.Errorf("%w: %q", ErrNotFound, name)
		}
		_, err = s.audit.Insert(ctx, tx, audit.Change{Who: by, Action: "token.remove", Target: name})
		return err
	})
}

// List returns all tokens by name, the expired ones too.
func (s *Store) List(ctx context.Context) ([]Token, error) {
	rows, err := s.db.ListTokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = tokenOf(row)
	}
	return tokens, nil
}

// Holder returns who has shown a secret, or ErrNotFound or ErrExpired.
func (s *Store) Holder(ctx context.Context, secret string) (auth.Principal, error) {
	if !strings.HasPrefix(secret, secretPrefix) {
		return auth.Principal{}, ErrNotFound
	}
	row, err := s.db.GetTokenOfSecret(ctx, hash(secret))
	if errors.Is(err, sql.ErrNoRows) {
		return auth.Principal{}, ErrNotFound
	}
	if err != nil {
		return auth.Principal{}, fmt.Errorf("look up the token: %w", err)
	}
	t := tokenOf(row)
	now := s.db.Now()
	if t.HasExpired(now) {
		return auth.Principal{}, ErrExpired
	}
	if t.LastUsedAt == nil || now.Sub(*t.LastUsedAt) >= useNotedEvery {
		// A database that takes no writes can still be read, and the next request notes the use.
		_ = s.db.NoteTokenUsed(ctx, db.NoteTokenUsedParams{ID: row.ID, LastUsedAt: &now})
	}
	return t.principal(), nil
}

func tokenOf(row db.BelfryToken) Token {
	t := Token{
		Name: row.Name, Only: naming.Scope(row.Pattern),
		CreatedBy: row.CreatedBy, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, LastUsedAt: row.LastUsedAt,
	}
	for word := range strings.SplitSeq(row.Abilities, ",") {
		t.Can = append(t.Can, Ability(word))
	}
	return t
}

// hash needs no salt or cost, since a secret has 128 random bits.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

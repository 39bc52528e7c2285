// Package pause pauses and resumes tasks, job types and services in one way, so that any pause can end by itself.
package pause

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Kind is what sort of thing is paused. It is stored, and is the prefix in `belfry pause job:NAME`.
type Kind string

// The kinds.
const (
	Task    Kind = "task"
	Job     Kind = "job"
	Service Kind = "service"
)

// Setter pauses or resumes one thing, and leaves its row locked.
type Setter func(ctx context.Context, tx *db.Tx, name string, paused bool) error

// Pauses is the pauses of one database.
type Pauses struct {
	db      *db.DB
	setters map[Kind]Setter
}

// New returns Pauses that know no kind yet.
func New(database *db.DB) *Pauses { return &Pauses{db: database, setters: map[Kind]Setter{}} }

// AddKind says how a kind is paused, while the runner is being opened.
func (p *Pauses) AddKind(kind Kind, set Setter) { p.setters[kind] = set }

// Set pauses until further notice, or resumes.
func (p *Pauses) Set(ctx context.Context, kind Kind, name string, paused bool) error {
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		if err := p.setters[kind](ctx, tx, name, paused); err != nil {
			return err
		}
		return tx.DeletePauseEnd(ctx, db.DeletePauseEndParams{Kind: string(kind), Name: name})
	})
}

// SetFor pauses for a while from now.
func (p *Pauses) SetFor(ctx context.Context, kind Kind, name string, while time.Duration) error {
	if while <= 0 {
		return fmt.Errorf("a pause lasts longer than 0, not %s", while)
	}
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		if err := p.setters[kind](ctx, tx, name, true); err != nil {
			return err
		}
		endsAt := tx.Now.Add(while).Truncate(time.Microsecond)
		return tx.SavePauseEnd(ctx, db.SavePauseEndParams{Kind: string(kind), Name: name, EndsAt: endsAt})
	})
}

// End returns when a pause ends by itself, or nil if it does not.
func (p *Pauses) End(ctx context.Context, kind Kind, name string) (*time.Time, error) {
	rows, err := p.db.ListPauseEnds(ctx)
	if err != nil {
		return nil, fmt.Errorf("read when the pause of %s ends: %w", name, err)
	}
	for _, row := range rows {
		if Kind(row.Kind) == kind && row.Name == name {
			return &row.EndsAt, nil
		}
	}
	return nil, nil
}

var errChanged = errors.New("the pause has changed since it was read")

// EndDue resumes everything whose pause is over.
func (p *Pauses) EndDue(ctx context.Context) (failed error) {
	rows, err := p.db.ListPauseEnds(ctx)
	if err != nil {
		return fmt.Errorf("list the pauses that end by themselves: %w", err)
	}
	for _, row := range rows {
		if row.EndsAt.After(p.db.Now()) || p.setters[Kind(row.Kind)] == nil {
			continue
		}
		err := p.db.Tx(ctx, func(tx *db.Tx) error { return p.end(ctx, tx, row) })
		if err != nil && !errors.Is(err, errChanged) {
			failed = errors.Join(failed, fmt.Errorf("end the pause of %s: %w", row.Name, err))
		}
	}
	return failed
}

// end takes the locks in the order of Set, and so learns only afterwards whether the resume may stand.
func (p *Pauses) end(ctx context.Context, tx *db.Tx, row db.BelfryPauseEnd) error {
	if err := p.setters[Kind(row.Kind)](ctx, tx, row.Name, false); err != nil {
		return err
	}
	deleted, err := tx.DeleteDuePauseEnd(ctx, db.DeleteDuePauseEndParams{Kind: row.Kind, Name: row.Name, EndsAt: tx.Now})
	if err == nil && deleted == 0 {
		return errChanged
	}
	return err
}

package db_test

import (
	"errors"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestDeferredWritesKeepTheirOrderAndCommitAllOrNothing(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		ctx := t.Context()
		add := func(tx db.PipelinedTx, name string) error {
			return tx.Deferred.InsertJobType(ctx, db.InsertJobTypeParams{Name: name})
		}
		refused := errors.New("refused")

		err := database.PipelinedTx(ctx, func(tx db.PipelinedTx) error {
			if err := add(tx, "rolled back"); err != nil {
				return err
			}
			if seen, err := tx.ListJobTypes(ctx); err != nil || len(seen) != 1 {
				t.Errorf("a read after a deferred write got %d rows and %v, want 1", len(seen), err)
			}
			return refused
		})
		if !errors.Is(err, refused) {
			t.Errorf("got %v, want %v", err, refused)
		}
		err = database.PipelinedTx(ctx, func(tx db.PipelinedTx) error { return errors.Join(add(tx, "twice"), add(tx, "twice")) })
		if !db.IsDuplicate(err) {
			t.Errorf("got %v, want a duplicate", err)
		}
		const kept = "'; DELETE FROM belfry_job_types; -- ?"
		if err := database.PipelinedTx(ctx, func(tx db.PipelinedTx) error { return add(tx, kept) }); err != nil {
			t.Fatal(err)
		}

		if types, err := database.ListJobTypes(ctx); err != nil || len(types) != 1 || types[0].Name != kept {
			t.Errorf("got %+v and %v, want only %q", types, err, kept)
		}
	})
}

package db_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestJobInputsAreExactlyThoseAskedFor(t *testing.T) {
	dbtest.EachEngine(t, func(t *testing.T, database *db.DB) {
		if err := database.InsertJobs(t.Context(), make([]db.BelfryJob, 1500)); err != nil {
			t.Fatal(err)
		}
		// Without every nth id: singles only, more stretches than become ranges, and one range.
		for _, n := range []int64{2, 20, 2000} {
			var ids []int64
			for id := int64(1400); id > 1; id-- {
				if id%n != 0 {
					ids = append(ids, id)
				}
			}
			inputs, err := database.GetJobInputs(t.Context(), ids)
			if slices.Reverse(ids); err != nil || !slices.Equal(slices.Sorted(maps.Keys(inputs)), ids) {
				t.Errorf("without one in %d: got %d inputs for %d ids, %v", n, len(inputs), len(ids), err)
			}
		}
	})
}

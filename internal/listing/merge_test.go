package listing

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAMergeGivesThePageOfTheWholeAndReadsLittleMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "b", "c", "d", "e", "f"}
	for range 200 {
		ids := map[string][]int64{}
		var all []int64
		after := random.Int64N(3000) + 1
		for id := random.Int64N(3000); id > 0; id-- {
			// The first names have most of the rows.
			name := names[random.IntN(random.IntN(len(names))+1)]
			ids[name] = append(ids[name], id)
			if name != "b" && id < after {
				all = append(all, id)
			}
		}
		rowsRead := 0
		list := byName[int64]{
			read: func(name string, after int64, limit int) ([]int64, error) {
				rows := slices.DeleteFunc(slices.Clone(ids[name]), func(id int64) bool { return id >= after })
				rows = rows[:min(len(rows), limit)]
				rowsRead += len(rows)
				return rows, nil
			},
			id:      func(id int64) int64 { return id },
			compare: func(a, b int64) int { return cmp.Compare(b, a) },
		}
		limit := random.IntN(120) + 1

		got, err := list.merge([]string{"a", "c", "d", "e", "f", "empty"}, after, limit)

		if want := all[:min(len(all), limit)]; err != nil || !slices.Equal(got, want) {
			t.Fatalf("%d after %d: %v, %v, want %v", limit, after, got, err, want)
		}
		if most := 3*limit + len(names)*leastRead; rowsRead > most {
			t.Fatalf("a page of %d read %d rows, over %d", limit, rowsRead, most)
		}
	}
}

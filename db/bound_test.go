package db

import "testing"

func TestTheDefaultBoundFollowsWorkersAndTheServer(t *testing.T) {
	for _, c := range []struct {
		bound       Bound
		limit, want int
	}{
		{Bound{Workers: 10}, 151, 40},
		{Bound{Workers: 100}, 151, 75},
		{Bound{Workers: 100}, 0, 130},
		{Bound{}, 10, MinConnections},
		{Bound{Max: 120, Workers: 10}, 151, 120},
	} {
		if got := c.bound.On(c.limit); got != c.want {
			t.Errorf("%+v on a server that takes %d: got %d, want %d", c.bound, c.limit, got, c.want)
		}
	}
}

func TestEveryBoundGivesEachShareItsLeast(t *testing.T) {
	for bound := MinConnections; bound < 200; bound++ {
		tables := tableShare(bound)
		sources := sourceShare(bound, true)
		if tables < minTableConnections || sources < minSourceShare {
			t.Errorf("a bound of %d gives the tables %d and sources %d", bound, tables, sources)
		}
	}
}

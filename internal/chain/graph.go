package chain

import (
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/internal/naming"
)

// Graph has, for each task, those that it starts after.
type Graph map[string][]string

// Within returns the links between the tasks of a scope.
func (g Graph) Within(only naming.Scope) Graph {
	within := Graph{}
	for name, after := range g {
		if only.Has(name) {
			within[name] = only.Names(after)
		}
	}
	return within
}

// Cycle returns a path from a task back to itself, such as a, b, a, or nil if there is none.
func (g Graph) Cycle(name string) []string {
	seen := map[string]bool{}
	var search func(path []string) []string
	search = func(path []string) []string {
		for _, next := range g[path[len(path)-1]] {
			if next == name {
				return append(path, next)
			}
			if seen[next] {
				continue
			}
			seen[next] = true
			if cycle := search(append(path, next)); cycle != nil {
				return cycle
			}
		}
		return nil
	}
	return search([]string{name})
}

// Stages returns the tasks that are linked to one, however indirectly. Each is
// in the stage after the last of its predecessors. It is nil for a task with no link.
func (g Graph) Stages(name string) (stages [][]string) {
	left := g.linkedTo(name)
	if len(left) < 2 {
		return nil
	}
	for len(left) > 0 {
		all := slices.Sorted(maps.Keys(left))
		stage := slices.DeleteFunc(slices.Clone(all), func(task string) bool {
			return slices.ContainsFunc(g[task], func(before string) bool { return left[before] })
		})
		if len(stage) == 0 {
			// Nodes with different files can store a cycle between them.
			stage = all
		}
		for _, task := range stage {
			delete(left, task)
		}
		stages = append(stages, stage)
	}
	return stages
}

func (g Graph) linkedTo(name string) map[string]bool {
	neighbours := map[string][]string{}
	for task, after := range g {
		for _, before := range after {
			neighbours[task] = append(neighbours[task], before)
			neighbours[before] = append(neighbours[before], task)
		}
	}
	linked := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, other := range neighbours[queue[0]] {
			if !linked[other] {
				linked[other] = true
				queue = append(queue, other)
			}
		}
	}
	return linked
}

// Sources returns the nearest tasks before one that isSource accepts, or that follow no other.
func (g Graph) Sources(name string, isSource func(string) bool) (sources []string) {
	seen := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, before := range g[queue[0]] {
			switch {
			case seen[before]:
			case isSource(before) || len(g[before]) == 0:
				sources = append(sources, before)
			default:
				queue = append(queue, before)
			}
			seen[before] = true
		}
	}
	return sources
}

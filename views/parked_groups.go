package views

import (
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/failure"
)

// MaxGroupsShown is how many groups of parked items a page names. One group for each queue and state sums up the rest.
const MaxGroupsShown = 50

// ParkedStates are the tabs of the list, in order.
var ParkedStates = []failure.State{failure.Waiting, failure.Exhausted, failure.Permanent, failure.Dismissed}

var stateMeanings = map[failure.State]string{
	failure.Waiting:   "It is tried again by the first run after its wait.",
	failure.Exhausted: "It has failed many times in a row. It is still tried now and then, but probably needs a person.",
	failure.Permanent: "Its error will not pass by itself, so it is left out until a person acts.",
	failure.Dismissed: "It is left out and asks for no attention. Retry or Clear brings it back.",
}

func groupFilter(group failure.Group) failure.Filter {
	return failure.Filter{Queue: group.Queue, State: group.State, Cause: group.Cause}
}

// groupText is a group's error, or how many causes it sums up.
func groupText(group failure.Group) string {
	if group.OtherCauses > 0 {
		return count(group.OtherCauses, "other cause")
	}
	return group.Example
}

func causesIn(groups []failure.Group) int {
	n := 0
	for _, g := range groups {
		n += max(g.OtherCauses, 1)
	}
	return n
}

// matching applies the parts of a filter that a group knows about.
func matching(groups []failure.Group, filter failure.Filter) []failure.Group {
	return slices.DeleteFunc(slices.Clone(groups), func(g failure.Group) bool {
		return filter.Queue != "" && g.Queue != filter.Queue ||
			filter.State != "" && g.State != filter.State ||
			filter.Cause != "" && g.Cause != filter.Cause
	})
}

func total(groups []failure.Group) int {
	n := 0
	for _, g := range groups {
		n += g.Count
	}
	return n
}

// parkedIn counts a queue's items that ask for attention.
func parkedIn(queue string, groups []failure.Group) int {
	dismissed := matching(groups, failure.Filter{Queue: queue, State: failure.Dismissed})
	return total(matching(groups, failure.Filter{Queue: queue})) - total(dismissed)
}

func (p ParkedPage) tabs() []tab {
	tabs := []tab{p.tab("All", "")}
	for _, state := range ParkedStates {
		tabs = append(tabs, p.tab(parkedStatus(state).word, state))
	}
	return tabs
}

func (p ParkedPage) tab(label string, state failure.State) tab {
	filter := p.Filter
	filter.State = state
	t := tab{link: link{label, ParkedPath(filter, 0)}, current: state == p.Filter.State}
	if filter.Search == "" { // groups cannot tell how many match a search
		t.count = number(total(matching(p.Groups, filter)))
	}
	return t
}

func (p ParkedPage) queues() []string {
	var names []string
	for _, g := range p.Groups {
		names = append(names, g.Queue)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p ParkedPage) pathAfter(id int64) string { return p.Stretch.on(ParkedPath(p.Filter, id)) }

// pace is how often the page refreshes. A search does not, since it reads too many rows.
func (p ParkedPage) pace() time.Duration {
	if p.Filter.Search != "" {
		return never
	}
	return usually
}

func (p ParkedPage) withoutCause() string {
	p.Filter.Cause = ""
	return ParkedPath(p.Filter, 0)
}

// targetFields name the items that an action is for.
func targetFields(filter failure.Filter) []field {
	if len(filter.IDs) == 0 || filter.Search != "" {
		return append(filterFields(filter), field{FieldAll, "1"})
	}
	return idFields(filter.IDs)
}

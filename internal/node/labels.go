package node

import (
	"slices"
	"strings"
)

// LabelsOf returns a node's labels in lower case: the given ones, and the host's name with and without its domain.
func LabelsOf(host string, given []string) []string {
	short, _, _ := strings.Cut(host, ".")
	labels := strings.Fields(strings.ToLower(strings.Join(slices.Concat(given, []string{host, short}), " ")))
	slices.Sort(labels)
	return slices.Compact(labels)
}

// MayRun reports whether work with this runs_on may start on the node. Work with none may start on any.
func (n *Node) MayRun(runsOn string) bool {
	return runsOn == "" || slices.Contains(n.Labels, strings.ToLower(runsOn))
}

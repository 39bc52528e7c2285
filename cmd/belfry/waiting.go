package main

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// waitingTriggers has the triggers that are stored to run later.
type waitingTriggers struct {
	byTask map[string]int
	// lacks has, for a task that only some nodes run while none of them is serving, the node that it needs.
	lacks map[string]string
}

func (o operator) readWaiting(ctx context.Context) (waitingTriggers, error) {
	w := waitingTriggers{byTask: map[string]int{}, lacks: map[string]string{}}
	requests, err := o.Tasks.WaitingRequests(ctx, "")
	if err != nil {
		return w, err
	}
	for _, request := range requests {
		w.byTask[request.Task]++
	}
	servers, err := o.Tasks.Nodes(ctx)
	if err != nil {
		return w, err
	}
	tasks, err := o.Tasks.Known(ctx)
	for _, t := range tasks {
		switch {
		case len(servers[t.Name]) > 0:
		case t.RunsOn != "":
			w.lacks[t.Name] = "node with the label " + t.RunsOn
		case t.Origin() != "":
			w.lacks[t.Name] = "node that has the task"
		}
	}
	return w, err
}

// lines has one for each task. held says that there is a hold, or was one until now.
func (w waitingTriggers) lines(held bool) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(w.byTask)) {
		count := w.byTask[name]
		switch {
		case w.lacks[name] != "":
			lines = append(lines, name+": "+english.Plural(count, "trigger", "")+" waiting for a "+w.lacks[name])
		case held:
			lines = append(lines, name+": "+english.Plural(count, "held trigger", ""))
		default:
			lines = append(lines, name+": "+english.Plural(count, "waiting trigger", ""))
		}
	}
	return lines
}

package e2e

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// The rules here are about pools, order keys, chains and fences.

// checkSurvivors wants no line from a node's processes long after its end. The stall that they are in never ends.
func (v *verdict) checkSurvivors() {
	byNode := groupExecutions(v.executions, func(d *execution) string { return only(!d.isRemote(), d.node) })
	for _, f := range v.Faults {
		if f.Harm&(kills|stops) == 0 {
			continue
		}
		for _, d := range byNode[f.Node] {
			if f.Harm&kills != 0 && d.isPooled() && d.wasAtWork(f.Start) {
				v.judged[ruleOutlived]++
			}
			if d.lastSeen.After(f.End.Add(soakTimeout)) {
				v.breach(ruleOutlived, "%s after %s", d, f)
			}
		}
	}
}

func (e *evidence) orderKeyOf(d *execution) string {
	return only(d.isJob(), e.Acks.OrderKeys[d.subject])
}

// checkOrder wants each job to begin only after the one before it in its key has succeeded.
func (v *verdict) checkOrder() {
	v.checkOverlaps(ruleOrder, v.orderKeyOf)
	byPayload := v.byPayload()
	byKey := map[string][]string{}
	for payload, key := range v.Acks.OrderKeys {
		byKey[key] = append(byKey[key], payload)
	}
	for _, payloads := range byKey {
		slices.SortFunc(payloads, func(a, b string) int { return cmp.Compare(payloadNumber(a), payloadNumber(b)) })
		for i, payload := range payloads[1:] {
			if executions := byPayload[payload]; len(executions) > 0 {
				v.judged[ruleOrder]++
				v.checkTurn(executions[0], byPayload[payloads[i]])
			}
		}
	}
}

func (v *verdict) checkTurn(next *execution, earlier []*execution) {
	if !slices.ContainsFunc(earlier, func(d *execution) bool { return succeeded(d) && d.firstLine < next.firstLine }) {
		v.breach(ruleOrder, "%s overtook the job before it, which has %v", next, earlier)
		return
	}
	for _, d := range earlier {
		if d.firstLine > next.firstLine && !v.isLate(d) {
			v.breach(ruleOrder, "%s after %s", d, next)
		}
	}
}

// isLate reports whether an execution began after its node's eviction, as one that a frozen node had claimed may.
func (e *evidence) isLate(d *execution) bool { return e.evictedBefore(d, d.began) }

func payloadNumber(payload string) int64 {
	n, _ := strconv.ParseInt(payload, 10, 64) // what has no payload is before every job
	return n
}

// checkChains wants one success of each step for each date that its predecessors have finished, and none before.
func (v *verdict) checkChains() {
	for step, predecessors := range chainPredecessors {
		byDate := v.bySubject(step)
		v.checkOncePerDate(ruleChain, byDate)
		finishedAt := v.finishedDates(predecessors)
		for date := range finishedAt {
			v.judged[ruleChain]++
			if !slices.ContainsFunc(byDate[date], v.isRecordedOK) {
				v.breach(ruleChain, "%s was due for %s, and has only %v", step, date, byDate[date])
			}
		}
		for date, executions := range byDate {
			if line, finished := finishedAt[date]; !finished || executions[0].firstLine < line {
				v.breach(ruleChain, "%s before %v had finished", executions[0], predecessors)
			}
		}
	}
}

// finishedDates has the dates that all the tasks have finished, each with the line at which the last of them did.
func (e *evidence) finishedDates(tasks []string) map[string]int {
	lines := map[string]int{}
	finishers := map[string]int{}
	for _, task := range tasks {
		for date, executions := range e.bySubject(task) {
			if i := slices.IndexFunc(executions, e.isRecordedOK); i >= 0 {
				finishers[date]++
				lines[date] = max(lines[date], executions[i].lastLine)
			}
		}
	}
	maps.DeleteFunc(lines, func(date string, _ int) bool { return finishers[date] < len(tasks) })
	return lines
}

// checkFences wants a higher fence for each new holder of a lock, a job or an order key.
func (v *verdict) checkFences() {
	fenced := slices.DeleteFunc(slices.Clone(v.executions), func(d *execution) bool { return slices.Contains(v.OldNodes, d.node) })
	for _, executions := range groupExecutions(fenced, func(d *execution) string { return cmp.Or(v.orderKeyOf(d), v.exclusiveOf(d)) }) {
		var holder *execution
		for _, d := range executions {
			if holder != nil {
				v.judged[ruleFence]++
			}
			switch {
			case d.fence <= 0:
				v.breach(ruleFence, "%s has none", d)
			case holder == nil:
				holder = d
			case !d.isJob() && d.id == holder.id:
				if d.fence != holder.fence {
					v.breach(ruleFence, "%s and %s are one run", holder, d)
				}
			case d.fence > holder.fence:
				holder = d
			case d.fence == holder.fence || !v.isLate(d) && !v.wasAbandoned(d):
				v.breach(ruleFence, "%s after %s", d, holder)
			}
		}
	}
}

package e2e

import (
	"slices"
	"time"
)

// The rules here are about holds, reloads and the health of nodes.

const skippedHeld = "skipped held"

func (v *verdict) checkHolds() {
	for _, hold := range v.Acks.Holds {
		turnedAway := func(t answeredTrigger) bool {
			return t.Outcome == skippedHeld && t.Asked.After(hold.From) && t.Asked.Before(hold.Until)
		}
		if slices.ContainsFunc(v.Acks.Triggers, turnedAway) {
			v.judged[ruleHold]++
		}
		for _, d := range v.executions {
			if d.lastSeen.After(hold.From) && d.began.Before(hold.Until) && !v.wasAbandoned(d) {
				v.breach(ruleHold, "%s in the hold of %s-%s", d, clockTime(hold.From), clockTime(hold.Until))
			}
		}
	}
}

// checkMadeUpTriggers counts the runs in the history, since a fault may end one before its command has begun.
func (v *verdict) checkMadeUpTriggers() {
	runs := map[string][]int64{}
	for id, r := range v.Runs {
		if r.Task == "deferred" && r.Status != "skipped" {
			runs[r.Date] = append(runs[r.Date], id)
		}
	}
	held := map[string]bool{}
	for _, t := range v.Acks.Triggers {
		if t.Task == "deferred" && t.Outcome == skippedHeld {
			held[t.Date] = true
		}
	}
	byDate := v.bySubject("deferred")
	for date := range held {
		v.judged[ruleMakeUp]++
		if ids := runs[date]; len(ids) != 1 || v.Runs[ids[0]].Status == "ok" && len(byDate[date]) == 0 {
			v.breach(ruleMakeUp, "%s has the runs %v, and did %v", date, ids, byDate[date])
		}
	}
}

// checkReloads judges what was asked for after a reload, since work that was in hand keeps its definition.
func (v *verdict) checkReloads() {
	asked := map[int64]time.Time{}
	for _, t := range v.Acks.Triggers {
		// The id that a skip names may be another's.
		if t.Outcome == "ok" {
			asked[t.Run] = t.Asked
		}
	}
	for _, d := range v.executions {
		for _, reload := range slices.Backward(v.Acks.Reloads) {
			cameAfter := d.isJob() && payloadNumber(d.subject) > reload.LastJob || !d.isJob() && asked[d.id].After(reload.At)
			if !cameAfter || !slices.Contains(reload.Nodes, d.node) {
				continue
			}
			v.judged[ruleReload]++
			if d.revision < reload.Revision {
				v.breach(ruleReload, "%s has revision %d, after the reload of %d", d, d.revision, reload.Revision)
			}
			break
		}
	}
}

// memory is resident MiB: of an idle node, and after each fault of the node that lived throughout.
type memory struct {
	Idle    float64
	Samples []float64
}

// earlyAndLate are the second fifth of the samples, when the caches are warm, and the last. Medians leave out the peaks of floods.
func (m *memory) earlyAndLate() (early, late float64) {
	fifth := max(len(m.Samples)/5, 1)
	median := func(part []float64) float64 { return slices.Sorted(slices.Values(part))[len(part)/2] }
	return median(m.Samples[fifth : 2*fifth]), median(m.Samples[len(m.Samples)-fifth:])
}

// checkLongSoak has the rules that a few faults say too little about.
func (v *verdict) checkLongSoak() {
	const maxIdle, maxGrowth = 40, 1.15
	if v.Memory == nil {
		return
	}
	if v.Memory.Idle >= maxIdle {
		v.breach(ruleMemory, "an idle node takes %.1f MiB, want under %d", v.Memory.Idle, maxIdle)
	}
	if early, late := v.Memory.earlyAndLate(); late > early*maxGrowth {
		v.breach(ruleMemory, "memory grew from %.1f to %.1f MiB", early, late)
	}
	for _, l := range v.strayEvictions() {
		if !v.wasStarved(l) {
			v.breach(ruleEviction, "%s at %s", l.Node, clockTime(l.Ended))
		}
	}
}

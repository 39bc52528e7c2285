package e2e

import (
	"slices"
	"time"
)

const bellDown, bellRecovered = "CRON_SERVICE_DOWN", "CRON_SERVICE_RECOVERED"

// checkService leaves out the calls that their nodes gave up: Belfry has handed their places on, and cannot end the handler.
func (v *verdict) checkService() {
	calls := slices.DeleteFunc(slices.Clone(v.executions), func(d *execution) bool { return !d.isRemote() || v.wasAbandoned(d) })
	v.checkConcurrency(calls)
	v.checkRate(calls)
	v.checkBells()
}

func (v *verdict) checkConcurrency(calls []*execution) {
	var atWork []*execution
	for _, d := range calls {
		atWork = slices.DeleteFunc(atWork, func(other *execution) bool { return other.lastLine < d.firstLine })
		atWork = append(atWork, d)
		if len(atWork) >= erpConcurrency {
			v.judged[ruleConcurrency]++
		}
		if len(atWork) > erpConcurrency {
			v.breach(ruleConcurrency, "%v", atWork)
		}
	}
}

// checkRate counts how far the calls are ahead of the rate. A busy machine delays calls that were
// let through, so that they arrive together. The concurrency bounds how many those are.
func (v *verdict) checkRate(calls []*execution) {
	const interval = time.Second / erpRate
	// The last one is for the lateness that the rate makes good.
	const allowed = erpBurst + erpConcurrency + 1
	var ahead float64
	for i, d := range calls {
		if i > 0 {
			gap := d.began.Sub(calls[i-1].began)
			ahead = max(ahead-float64(gap)/float64(interval), 0)
			if gap <= interval+interval/10 {
				v.judged[ruleRate]++
			}
		}
		ahead++
		if ahead > allowed {
			v.breach(ruleRate, "%s is %.1f calls ahead", d, ahead)
		}
	}
}

// checkBells wants the bell to ring as each outage begins and ends, and at no other time.
func (v *verdict) checkBells() {
	bells := slices.Clone(v.Bells)
	for _, f := range v.Faults {
		if f.Harm&downsService == 0 {
			continue
		}
		v.judged[ruleBell]++
		var rung []string
		bells = slices.DeleteFunc(bells, func(b bell) bool {
			during := b.At.After(f.Start.Add(-clockStep)) && b.At.Before(f.End.Add(clockStep))
			if during {
				rung = append(rung, b.Kind)
			}
			return during
		})
		if !slices.Equal(rung, []string{bellDown, bellRecovered}) {
			v.breach(ruleBell, "%s rang %v", f, rung)
		}
	}
	for _, b := range bells {
		v.breach(ruleBell, "%s rang at %s, outside any outage", b.Kind, clockTime(b.At))
	}
}

package failure

import (
	"cmp"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
)

// CausePutOff is the Cause of the items that wait only because their action answered [action.Later].
const CausePutOff = "later"

// Decide returns the outcome as Record will take it: an [action.Later] is an
// error once the item has had no other answer for the policy's GiveUpAfter.
//
// Deprecated: This is wiring for package task. [Pass.Record] decides by itself.
func (p *Pass) Decide(itemID string, outcome action.Outcome) action.Outcome {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.decide(p.records[itemID].PutOffSince, outcome, p.book.node.DB.Now())
}

func (p *Pass) decide(putOffSince *time.Time, outcome action.Outcome, now time.Time) action.Outcome {
	// A person's retry starts the time afresh.
	if outcome.Status != action.Later || putOffSince == nil || p.retryID != 0 || now.Sub(*putOffSince) < p.policy.GiveUpAfter {
		return outcome
	}
	message := "put off for longer than give_up_after: " + putOffReason(outcome)
	return action.Outcome{Status: action.Failed, Code: action.CodeGaveUp, Message: message}
}

func putOffReason(outcome action.Outcome) string {
	return cmp.Or(outcome.Message, outcome.Reason, "not ready yet")
}

// putOffSince is what a record has after an outcome. An item that was given up stays so until it has another answer.
func (p *Pass) putOffSince(old *time.Time, outcome action.Outcome, now time.Time) *time.Time {
	switch {
	case outcome.Code == action.CodeGaveUp:
		return old
	case outcome.Status != action.Later:
		return nil
	case old == nil || p.retryID != 0:
		return &now
	}
	return old
}

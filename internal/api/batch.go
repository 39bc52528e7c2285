package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

const maxResultsAtOnce = 1000

var integerPattern = regexp.MustCompile(`^-?[0-9]+$`)

// itemID is a JSON string, or an integer with every digit kept.
type itemID string

func (*itemID) JSONSchema() openapi.Schema {
	return openapi.Schema{AnyOf: []openapi.Schema{openapi.Text, openapi.Integer}}
}

func (id *itemID) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(id))
	}
	if !integerPattern.Match(data) {
		return fmt.Errorf("an item id is a string or an integer, not %.40s", data)
	}
	*id = itemID(data)
	return nil
}

// delay is a JSON string such as "5m".
type delay time.Duration

func (*delay) JSONSchema() openapi.Schema { return openapi.Text }

func (d *delay) UnmarshalJSON(data []byte) error {
	parsed, ok := duration.Parse(strings.Trim(string(data), `"`))
	if !ok {
		return fmt.Errorf(`%.40s is not a delay such as "30s", "5m" or "1d"`, data)
	}
	*d = delay(parsed)
	return nil
}

// batch is the results that an application's own loop reports.
type batch struct {
	Succeeded []itemID `json:"succeeded,omitempty"`
	Failed    []struct {
		ItemID     itemID `json:"item_id"`
		Error      string `json:"error"`
		Code       string `json:"code,omitempty"`
		Permanent  bool   `json:"permanent,omitempty"`
		RetryAfter *delay `json:"retry_after,omitempty"`
		RetryIn    *delay `json:"retry_in,omitempty"`
	} `json:"failed,omitempty"`
	Skipped []struct {
		ItemID itemID `json:"item_id"`
		Reason string `json:"reason,omitempty"`
	} `json:"skipped,omitempty"`
	Later []struct {
		ItemID  itemID `json:"item_id"`
		Reason  string `json:"reason,omitempty"`
		RetryIn *delay `json:"retry_in,omitempty"`
	} `json:"later,omitempty"`
	GiveUpAfter    *delay  `json:"give_up_after,omitempty"`
	Backoff        []delay `json:"backoff,omitempty"`
	ExhaustedAfter *int    `json:"exhausted_after,omitempty"`
	FailingAfter   *int    `json:"failing_after,omitempty"`
}

type itemResult struct {
	// list and index say where in the batch it stands.
	list  string
	index int

	id      string
	outcome action.Outcome
}

func (b batch) policy() (policy failure.Policy, err error) {
	for _, d := range b.Backoff {
		policy.Backoff = append(policy.Backoff, time.Duration(d))
	}
	if b.GiveUpAfter != nil {
		policy.GiveUpAfter = time.Duration(*b.GiveUpAfter)
	}
	if b.FailingAfter != nil {
		if *b.FailingAfter < 0 {
			return policy, problem.InvalidParam("failing_after is at least 1, or 0 for no notification")
		}
		policy.FailingAfter = cmp.Or(*b.FailingAfter, failure.NoAlert)
	}
	if b.ExhaustedAfter == nil {
		return policy, nil
	}
	if *b.ExhaustedAfter < 1 {
		return policy, problem.InvalidParam("exhausted_after is at least 1")
	}
	policy.ExhaustedAfter = *b.ExhaustedAfter
	return policy, nil
}

// results returns all of the batch's results, or the first fault.
func (b batch) results() ([]itemResult, error) {
	if total := len(b.Succeeded) + len(b.Failed) + len(b.Skipped) + len(b.Later); total > maxResultsAtOnce {
		return nil, problem.TooLarge(fmt.Sprintf("%d results are over the limit of %d in one request", total, maxResultsAtOnce))
	}
	var results []itemResult
	for i, id := range b.Succeeded {
		outcome := action.Outcome{Status: action.OK}
		results = append(results, itemResult{list: "succeeded", index: i, id: string(id), outcome: outcome})
	}
	for i, f := range b.Failed {
		outcome := action.Outcome{Status: action.Failed, Code: cmp.Or(f.Code, "error"), Message: f.Error, Permanent: f.Permanent}
		outcome.RetryIn = (*time.Duration)(f.RetryIn)
		if f.RetryAfter != nil {
			outcome.RetryAfter = time.Duration(*f.RetryAfter)
		}
		results = append(results, itemResult{list: "failed", index: i, id: string(f.ItemID), outcome: outcome})
	}
	for i, skip := range b.Skipped {
		outcome := action.Outcome{Status: action.Skipped, Message: skip.Reason}
		results = append(results, itemResult{list: "skipped", index: i, id: string(skip.ItemID), outcome: outcome})
	}
	for i, later := range b.Later {
		outcome := action.Outcome{Status: action.Later, Message: later.Reason, RetryIn: (*time.Duration)(later.RetryIn)}
		results = append(results, itemResult{list: "later", index: i, id: string(later.ItemID), outcome: outcome})
	}
	seen := map[string]bool{}
	for _, r := range results {
		if err := r.check(seen); err != nil {
			return nil, problem.InvalidParam("%s[%d]: %v", r.list, r.index, err)
		}
		seen[r.id] = true
	}
	return results, nil
}

func (r itemResult) check(seen map[string]bool) error {
	if err := failure.CheckItemID(r.id); err != nil {
		return err
	}
	if seen[r.id] {
		return fmt.Errorf("item %q has two results", r.id)
	}
	if r.outcome.Status == action.Failed && strings.TrimSpace(r.outcome.Message) == "" {
		return errors.New("error is missing")
	}
	return nil
}

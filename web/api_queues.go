package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

const maxResultsAtOnce = 1000

var integerPattern = regexp.MustCompile(`^-?[0-9]+$`)

func queueName(c echo.Context) (string, error) {
	name := strings.ToLower(c.Param("queue"))
	if err := naming.Check(name); err != nil {
		return "", invalidParam("that is no queue name: %v", err)
	}
	return name, nil
}

type queueItem struct {
	failure.Item
	// Due spares the caller from comparing its clock with the database's.
	Due bool `json:"due"`
}

func (s *server) apiQueueParked(c echo.Context) error {
	queue, err := queueName(c)
	if err != nil {
		return err
	}
	limit, err := limitField(c)
	if err != nil {
		return err
	}
	c.Request().Form.Set("queue", queue)
	page, err := s.listParked(c, limit)
	if err != nil {
		return err
	}
	items, now := make([]queueItem, len(page.Items)), s.node.DB.Now()
	for i, item := range page.Items {
		items[i] = queueItem{item, item.NextAttemptAt != nil && !item.NextAttemptAt.After(now)}
	}
	return answerList(c, items, idCursor(page.Next))
}

// itemID is a JSON string, or an integer with every digit kept.
type itemID string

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

func (d *delay) UnmarshalJSON(data []byte) error {
	parsed, ok := duration.Parse(strings.Trim(string(data), `"`))
	if !ok {
		return fmt.Errorf(`%.40s is not a delay such as "30s", "5m" or "1d"`, data)
	}
	*d = delay(parsed)
	return nil
}

type batch struct {
	Succeeded []itemID `json:"succeeded,omitempty"`
	Failed    []struct {
		ItemID     itemID `json:"item_id"`
		Error      string `json:"error"`
		Code       string `json:"code,omitempty"`
		Permanent  bool   `json:"permanent,omitempty"`
		RetryAfter *delay `json:"retry_after,omitempty"`
	} `json:"failed,omitempty"`
	Skipped []struct {
		ItemID itemID `json:"item_id"`
		Reason string `json:"reason,omitempty"`
	} `json:"skipped,omitempty"`
	Backoff        []delay `json:"backoff,omitempty"`
	ExhaustedAfter *int    `json:"exhausted_after,omitempty"`
}

type batchAnswer struct {
	Status    string `json:"status"`
	Processed int    `json:"processed"`
	Failed    int    `json:"failed"`
	Skipped   int    `json:"skipped"`
	Parked    int    `json:"parked"`
}

func (b batch) policy() (policy failure.Policy, err error) {
	for _, d := range b.Backoff {
		policy.Backoff = append(policy.Backoff, time.Duration(d))
	}
	if b.ExhaustedAfter != nil {
		if policy.ExhaustedAfter = *b.ExhaustedAfter; policy.ExhaustedAfter < 1 {
			return policy, invalidParam("exhausted_after is at least 1")
		}
	}
	return policy, nil
}

type itemResult struct {
	id      string
	outcome action.Outcome
}

// results returns all of the batch's results, or the first fault.
func (b batch) results() (results []itemResult, err error) {
	if total := len(b.Succeeded) + len(b.Failed) + len(b.Skipped); total > maxResultsAtOnce {
		return nil, &problem{http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("%d results are over the limit of %d in one request", total, maxResultsAtOnce)}
	}
	seen := map[itemID]bool{}
	add := func(list string, index int, id itemID, outcome action.Outcome) {
		fault := failure.CheckItemID(string(id))
		switch {
		case fault != nil:
		case seen[id]:
			fault = fmt.Errorf("item %q has two results", id)
		case outcome.Status == action.Failed && strings.TrimSpace(outcome.Message) == "":
			fault = errors.New("error is missing")
		}
		if fault != nil && err == nil {
			err = invalidParam("%s[%d]: %v", list, index, fault)
		}
		seen[id], results = true, append(results, itemResult{string(id), outcome})
	}
	for i, id := range b.Succeeded {
		add("succeeded", i, id, action.Outcome{Status: action.OK})
	}
	for i, f := range b.Failed {
		outcome := action.Outcome{Status: action.Failed, Code: cmp.Or(f.Code, "error"), Message: f.Error, Permanent: f.Permanent}
		if f.RetryAfter != nil {
			outcome.RetryAfter = time.Duration(*f.RetryAfter)
		}
		add("failed", i, f.ItemID, outcome)
	}
	for i, skip := range b.Skipped {
		add("skipped", i, skip.ItemID, action.Outcome{Status: action.Skipped, Message: skip.Reason})
	}
	return results, err
}

// apiQueueResults is not audited: like enqueuing, it is the application's daily traffic.
func (s *server) apiQueueResults(c echo.Context) error {
	queue, err := queueName(c)
	if err != nil {
		return err
	}
	// Ending a pass of such a queue would change the idempotency keys of the task's items.
	if t, err := s.findTask(queue); err == nil && t.Items != nil {
		return invalidParam("the task %s records the results of this queue itself; give your loop another name", queue)
	}
	var body batch
	if err := readJSON(c, &body); err != nil {
		return err
	}
	policy, err := body.policy()
	if err != nil {
		return err
	}
	results, err := body.results()
	if err != nil {
		return err
	}

	// A caller that hangs up must not leave half a batch.
	ctx := context.WithoutCancel(c.Request().Context())
	pass, err := s.runner.Failures.Begin(ctx, queue, policy, failure.Origin{})
	if err != nil {
		return err
	}
	for _, r := range results {
		if err := pass.Record(ctx, r.id, r.outcome); err != nil {
			return err
		}
	}
	if err := pass.End(ctx); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, batchAnswer{"ok", len(body.Succeeded), len(body.Failed), len(body.Skipped), pass.Parked()})
}

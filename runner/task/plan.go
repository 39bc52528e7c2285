package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// origin is what Belfry's own callers add to a Request. At most one field is set, but a stored request may resume.
type origin struct {
	// due is set when a schedule asks.
	due *node.Due
	// retry is set when a person asked to retry parked items.
	retry itemRetry
	// resumes is the stopped backfill that a person asked to resume.
	resumes *db.BelfryBackfill
	// stored is the trigger that was carried here, or that is being made up.
	stored *db.BelfryRequest
}

// plan is a request that has been checked and completed. Nothing changes it after newPlan.
type plan struct {
	origin
	task Task
	// req has the task's own name, its trigger, and every declared param.
	req Request
	// days are the business dates asked for, oldest first. There is at least one.
	days []string
	// runsHere is false if this node does not define the task, or lacks its label.
	runsHere bool
	madeAt   time.Time
}

func (s *Set) newPlan(t Task, req Request, from origin) (plan, error) {
	req.Task = t.Name
	req.Trigger = cmp.Or(req.Trigger, API)
	req.Who = s.node.Secrets.Summary(req.Who, 255)
	if req.Through != "" {
		req.Trigger = Backfill
		if req.Date == "" {
			return plan{}, fmt.Errorf("%w: a range needs its first day as the date, YYYY-MM-DD", ErrInvalidDate)
		}
	}
	params, err := t.completeParams(req.Params)
	if err != nil {
		return plan{}, err
	}
	req.Params = params
	now := s.node.DB.Now()
	days, err := planDays(t, req, from, now)
	if err != nil {
		return plan{}, err
	}
	return plan{origin: from, task: t, req: req, days: days, runsHere: s.runsHere(t), madeAt: now}, nil
}

func planDays(t Task, req Request, from origin, now time.Time) ([]string, error) {
	switch {
	case from.resumes != nil:
		return strings.Fields(from.resumes.Days), nil
	case from.stored != nil:
		return strings.Fields(from.stored.Days), nil
	case from.retriedRun() != 0, from.due != nil && req.Trigger == After:
		return []string{req.Date}, nil
	case from.due == nil:
		return t.daysOf(req, now)
	}
	var days []string
	for _, day := range from.due.Days {
		days = append(days, t.DatesOn(day)...)
	}
	slices.Sort(days)
	days = slices.Compact(days)
	return days[max(len(days)-maxDays, 0):], nil
}

// retriesItems reports whether the run tries only chosen parked items.
func (o origin) retriesItems() bool { return o.retry.id != 0 }

// retriedRun is the failed run that a schedule runs again, or 0.
func (o origin) retriedRun() int64 {
	if o.due == nil {
		return 0
	}
	return o.due.RetryOf
}

// attempt counts from 1, and goes up with a schedule's retries.
func (o origin) attempt() int {
	if o.due == nil {
		return 1
	}
	return 1 + o.due.Retries
}

// newBackfill returns the record that lets the plan's days be resumed, or nil if they need no new one.
func (p plan) newBackfill() *db.BelfryBackfill {
	if p.resumes != nil || p.retriedRun() != 0 {
		return nil
	}
	usesDates := p.req.Date == "" && p.task.Dates != ""
	if len(p.days) == 1 && p.req.Through == "" && !usesDates {
		return nil
	}
	return &db.BelfryBackfill{
		Task: p.task.Name, FirstDate: p.days[0], LastDate: p.days[len(p.days)-1], Total: int64(len(p.days)),
		Params: paramsText(p.req.Params), Forced: p.req.Force, Who: p.req.Who,
	}
}

// mayContinue reports whether a stopped backfill could be one that the plan continues.
func (p plan) mayContinue() bool {
	return p.resumes != nil || p.retriedRun() != 0 || p.newBackfill() != nil
}

// continues reports whether the plan goes on with this stopped backfill. It needs mayContinue.
func (p plan) continues(b db.BelfryBackfill) bool {
	switch {
	case p.resumes != nil:
		return b.ID == p.resumes.ID
	case p.retriedRun() != 0:
		return b.RunID == p.retriedRun()
	}
	asked := p.newBackfill()
	sameDays := b.FirstDate == asked.FirstDate && b.LastDate == asked.LastDate && b.Total == asked.Total
	return sameDays && b.Params == asked.Params && b.Forced == asked.Forced
}

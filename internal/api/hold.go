package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/hold"
)

func (a *API) holdRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/hold",
		Access:  route.APIToken.With(auth.Read),
		Handle:  a.getHold,
		OpenAPI: openapi.Usage{ID: "getHold", Summary: "Read the hold, and what still runs.", Answer: schemaFor[holdAnswer]()},
	}, {
		Method: http.MethodPost,
		Path:   "/api/v1/hold",
		Access: route.APIToken.With(auth.Operate),
		Handle: a.beginHold,
		OpenAPI: openapi.Usage{
			ID:      "beginHold",
			Summary: "Stop every node from starting runs and jobs, and wait up to `wait` for those that are going.",
			Body:    schemaFor[holdRequest](),
			Answer:  schemaFor[holdAnswer](),
		},
	}, {
		Method:  http.MethodDelete,
		Path:    "/api/v1/hold",
		Access:  route.APIToken.With(auth.Operate),
		Handle:  a.releaseHold,
		OpenAPI: changeUsage("releaseHold", "End the hold, if there is one."),
	}}
}

// durationText is a length of time as belfry.yaml writes it, such as "90s".
type durationText string

func (d *durationText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(d)) != nil {
		return errors.New(`a duration is a string, such as "90s" or "1h"`)
	}
	return nil
}

// parse returns 0 for the empty text.
func (d durationText) parse(field string) (time.Duration, error) {
	length, ok := duration.Parse(string(d))
	if d != "" && (!ok || length == 0) {
		return 0, problem.InvalidParam("%s: %.40q is not a duration over 0, such as 90s or 1h", field, d)
	}
	return length, nil
}

type holdRequest struct {
	For    durationText `json:"for,omitempty"`
	Wait   durationText `json:"wait,omitempty"`
	Reason string       `json:"reason,omitempty"`
}

type holdAnswer struct {
	Status string     `json:"status"`
	Held   bool       `json:"held"`
	Since  *time.Time `json:"since"`
	Until  *time.Time `json:"until"`
	Who    string     `json:"who"`
	Reason string     `json:"reason"`
	// Idle says that work is held, and that nothing runs or can still start.
	Idle   bool    `json:"idle"`
	RunIDs []int64 `json:"run_ids"`
	JobIDs []int64 `json:"job_ids"`
}

func (a *API) getHold(c echo.Context) error {
	h, err := a.Runner.Hold.Current(c.Request().Context())
	if err != nil {
		return err
	}
	if h != nil {
		return a.answerHold(c, *h, 0)
	}
	busy, err := a.Runner.Hold.Busy(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, unheldAnswer(busy))
}

// beginHold takes its fields from the query, and from a body that wins over it.
func (a *API) beginHold(c echo.Context) error {
	body := holdRequest{
		For: durationText(form.Value(c, "for")), Wait: durationText(form.Value(c, "wait")), Reason: form.Value(c, "reason"),
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	length, err := body.For.parse("for")
	if err != nil {
		return err
	}
	wait, err := body.Wait.parse("wait")
	if err != nil {
		return err
	}
	h, err := a.Changes.BeginHold(c.Request().Context(), route.Caller(c), hold.Request{For: length, Reason: body.Reason})
	if err != nil {
		return err
	}
	return a.answerHold(c, h, wait)
}

func (a *API) answerHold(c echo.Context, h hold.Hold, wait time.Duration) error {
	busy, err := a.Runner.Hold.Wait(c.Request().Context(), h, wait)
	answer := unheldAnswer(busy)
	if errors.Is(err, hold.ErrEnded) {
		return c.JSON(http.StatusOK, answer)
	}
	if err != nil {
		return err
	}
	answer.Held = true
	answer.Since = &h.Since
	answer.Until = h.Until
	answer.Who = h.Who
	answer.Reason = h.Reason
	answer.Idle = busy.IsIdle()
	return c.JSON(http.StatusOK, answer)
}

func unheldAnswer(busy hold.Busy) holdAnswer {
	answer := holdAnswer{Status: "ok", RunIDs: []int64{}, JobIDs: []int64{}}
	for _, run := range busy.Runs {
		answer.RunIDs = append(answer.RunIDs, run.ID)
	}
	for _, j := range busy.Jobs {
		answer.JobIDs = append(answer.JobIDs, j.ID)
	}
	return answer
}

func (a *API) releaseHold(c echo.Context) error {
	if _, err := a.Changes.ReleaseHold(c.Request().Context(), route.Caller(c)); err != nil {
		return err
	}
	return answerOK(c)
}

var heldMetric = metric("held", "1 while all work is on hold.")

func (a *API) scrapeHold(ctx context.Context, m *scrape) error {
	h, err := a.Runner.Hold.Current(ctx)
	if err != nil {
		return err
	}
	m.gauge(heldMetric, oneIf(h != nil))
	return nil
}

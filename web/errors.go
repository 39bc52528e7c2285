package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// problem is an error as the caller is told it.
type problem struct {
	status  int
	code    string
	message string
}

func (p *problem) Error() string { return p.message }

var (
	errNotFound    = &problem{http.StatusNotFound, "not_found", "there is nothing at this address"}
	errTooLarge    = &problem{http.StatusRequestEntityTooLarge, "too_large", "the request body is over the limit of 8 MiB"}
	errUnavailable = &problem{http.StatusServiceUnavailable, "unavailable", "the database is down or overloaded, or this node is stopping; try again in a moment"}
	errInternal    = &problem{http.StatusInternalServerError, "internal", "something went wrong in Belfry; its log has the cause"}
)

func invalidParam(format string, args ...any) error {
	return &problem{http.StatusBadRequest, "invalid_param", fmt.Sprintf(format, args...)}
}

func notFound(message string) *problem { return &problem{http.StatusNotFound, "not_found", message} }

// classify is the one place where an error gets its status and code. Only one
// that the caller caused is told in its own words.
func classify(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	switch code := task.ErrorCode(err); {
	case code == "invalid_date", code == "invalid_param":
		return &problem{http.StatusBadRequest, code, err.Error()}
	case code == "unknown_task", code == "not_found":
		return &problem{http.StatusNotFound, code, err.Error()}
	case code == "not_running":
		return &problem{http.StatusConflict, code, err.Error()}
	case code == "unavailable":
		return errUnavailable
	case errors.Is(err, failure.ErrNotFound), errors.Is(err, lock.ErrNotFound), errors.Is(err, job.ErrNotFound), errors.Is(err, schedule.ErrNotFound):
		return notFound(err.Error())
	case errors.Is(err, job.ErrTooLarge):
		return &problem{http.StatusRequestEntityTooLarge, "too_large", err.Error()}
	case errors.Is(err, job.ErrUnknownType):
		return &problem{http.StatusBadRequest, "unknown_type", err.Error()}
	case errors.Is(err, job.ErrInvalid):
		return &problem{http.StatusBadRequest, "invalid_job", err.Error()}
	case errors.Is(err, lock.ErrLive):
		return &problem{http.StatusConflict, "lock_live", err.Error()}
	case errors.Is(err, echo.ErrNotFound):
		return errNotFound
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return &problem{http.StatusMethodNotAllowed, "method_not_allowed", "this address does not take that method"}
	}
	return errInternal
}

type errorAnswer struct {
	Status  string `json:"status"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (s *server) respondToError(err error, c echo.Context) {
	r := c.Request()
	if errors.Is(err, context.Canceled) && r.Context().Err() != nil {
		// The caller has hung up, or the server is closing: this must not read as success.
		c.Response().WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if c.Response().Committed {
		return
	}
	// A write that fails here has nobody left to tell.
	if errors.Is(err, auth.ErrNoSession) {
		_ = s.sendToSignIn(c)
		return
	}
	p := classify(err)
	if p.status >= http.StatusInternalServerError {
		// The route's pattern is logged, never the URL, which may hold a token.
		s.node.Log.Error("request failed", "method", r.Method, "route", c.Path(), "error", s.node.Secrets.Scrub(err.Error()))
	}
	message := s.node.Secrets.Scrub(p.message)
	switch {
	case speaksJSON(r.URL.Path):
		_ = c.JSON(p.status, errorAnswer{"error", p.code, message})
	case r.Method == http.MethodPost && currentUser(c).ID != 0 && isMistake(p):
		_ = s.report(c, back(c, views.PathTasks), views.Flash{Tone: views.Bad, Text: sentence(message)})
	case p.status == http.StatusNotFound || p.status >= http.StatusInternalServerError:
		// The page has better words for these.
		_ = s.errorPage(c, p.status, "")
	default:
		_ = s.errorPage(c, p.status, sentence(message))
	}
}

func speaksJSON(path string) bool {
	first := root(path)
	return first == "api" || first == "cron" || first == "healthz" || first == "metrics"
}

// isMistake is true when a form was filled in wrongly or has gone out of date,
// which is best told on the page that holds it.
func isMistake(p *problem) bool {
	return p.status == http.StatusBadRequest || p.status == http.StatusNotFound || p.status == http.StatusConflict
}

// sentence turns an error's text into one for a page.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

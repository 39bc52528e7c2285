package web

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/api"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

// respondToError answers a program in JSON, and a person with a page.
func (s *server) respondToError(err error, c echo.Context) {
	r := c.Request()
	if errors.Is(err, api.ErrCutOff) && r.Context().Value(http.ServerContextKey) != nil {
		s.node.Log.Warn("request failed", "method", r.Method, "route", c.Path(), "error", s.node.Secrets.Scrub(err.Error()))
		panic(http.ErrAbortHandler)
	}
	if errors.Is(err, context.Canceled) && r.Context().Err() != nil {
		// The caller has hung up, or the server is closing: this must not read as success.
		c.Response().WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if c.Response().Committed {
		return
	}
	// Errors in writing the answer are dropped, since there is no other way to reach the caller.
	if errors.Is(err, auth.ErrNoSession) {
		_ = s.sendToSignIn(c)
		return
	}
	p := problem.Of(err)
	if p == problem.ErrUnavailable && s.node.DB.DiskIsFull(r.Context()) {
		p = problem.ErrDiskFull
	}
	if p.Status >= http.StatusInternalServerError {
		// The route's pattern is logged, never the URL, which may hold a token.
		s.node.Log.Error("request failed", "method", r.Method, "route", c.Path(), "error", s.node.Secrets.Scrub(err.Error()))
	}
	message := s.node.Secrets.Scrub(p.Message)
	switch {
	case s.apiRoots[root(r.URL.Path)]:
		_ = api.AnswerProblem(c, problem.New(p.Status, p.Code, message))
	case r.Method == http.MethodPost && route.Caller(c).IsUser() && isMistake(p):
		_ = s.report(c, back(c, views.PathTasks), views.Flash{Tone: views.Bad, Text: sentence(message)})
	case p == problem.ErrDiskFull:
		_ = s.errorPage(c, p.Status, sentence(message))
	case p.Status == http.StatusNotFound || p.Status >= http.StatusInternalServerError:
		// The error page has its own text for these.
		_ = s.errorPage(c, p.Status, "")
	default:
		_ = s.errorPage(c, p.Status, sentence(message))
	}
}

// isMistake is true when a form was filled in wrongly or has gone out of date,
// which is best told on the page that holds it.
func isMistake(p *problem.Error) bool {
	return p.Status == http.StatusBadRequest || p.Status == http.StatusNotFound || p.Status == http.StatusConflict
}

// sentence turns an error's text into one for a page.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

package web

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/withhold"
	"github.com/belfry-cron/belfry/views"
)

// pageSize is how many rows a list on the dashboard shows.
const pageSize = 50

// staticFrame is the part of a frame that needs no database.
func (s *server) staticFrame(c echo.Context) views.Frame {
	caller := route.Caller(c)
	frame := views.Frame{
		Prefix: s.link(""),
		URL:    c.Request().URL.RequestURI(),
		User:   caller.User.Name,
		Role:   caller.User.Role,
		MayAct: caller.May(auth.Operate),
		Now:    s.node.DB.Now(),
		Zone:   s.runner.Location(),

		SignedOn:    caller.User.SingleSignOn,
		HasSignOn:   s.provider != nil,
		NoPasswords: s.options.NoPasswords,
	}
	if c.Request().Method == http.MethodPost {
		frame.URL = back(c, views.PathHome)
	}
	return frame
}

func (s *server) frame(c echo.Context, section views.Section) (frame views.Frame, err error) {
	frame = s.staticFrame(c)
	frame.Section = section
	if caller := route.Caller(c); caller.IsUser() {
		if frame.Unread, err = s.runner.Bell.Unread(c.Request().Context(), caller.User.ID); err != nil {
			return frame, err
		}
	}
	if frame.Overdue, err = s.overdueNodes(c, section); err != nil {
		return frame, err
	}
	if frame.Hold, err = s.runner.Hold.Current(c.Request().Context()); err != nil {
		return frame, err
	}
	frame.Flash, err = s.takeFlash(c)
	return frame, err
}

// show answers with a page, such as views.Tasks, and what the caller may see of its argument.
func show[T any](s *server, c echo.Context, section views.Section, page func(views.Frame, T) templ.Component, arg T) error {
	frame, err := s.frame(c, section)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, page(frame, withhold.From(route.Caller(c), arg)))
}

func (s *server) errorPage(c echo.Context, status int, message string) error {
	frame := s.staticFrame(c)
	if status < http.StatusInternalServerError {
		// The router's own 404 comes before anyone is identified. After an
		// error here the page only lacks the user's name or the unread count.
		if !route.Caller(c).IsUser() {
			_ = s.checker.Identify(c, route.Session)
		}
		if route.Caller(c).IsUser() {
			frame, _ = s.frame(c, "")
		}
	}
	return render(c, status, views.Error(frame, views.ErrorPage{Status: status, Message: message}))
}

// render sends all of a page or none of it.
func render(c echo.Context, status int, page templ.Component) error {
	var html bytes.Buffer
	// The page that reports a timeout is rendered after it.
	if err := page.Render(context.WithoutCancel(c.Request().Context()), &html); err != nil {
		return fmt.Errorf("render the page: %w", err)
	}
	return c.HTMLBlob(status, html.Bytes())
}

func (s *server) redirect(c echo.Context, path string) error {
	return c.Redirect(http.StatusSeeOther, s.link(path))
}

// report answers a change: it leads to path and says there what happened.
func (s *server) report(c echo.Context, path string, flash views.Flash) error {
	if err := s.setFlash(c, flash); err != nil {
		return err
	}
	return s.redirect(c, path)
}

// note writes the caller's change to the audit log.
func (s *server) note(c echo.Context, action, target string, details audit.Details) {
	who := route.Caller(c).Name
	s.audit.Note(c.Request().Context(), audit.Change{Who: who, Action: action, Target: target, Details: details})
}

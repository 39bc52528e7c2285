package web

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

// passwordField ignores the query, because a URL ends up in a proxy's log.
func passwordField(c echo.Context, name string) string {
	return c.Request().PostForm.Get(name)
}

func (s *server) accountPage(c echo.Context) error {
	return show(s, c, views.SectionAccount, views.Account, "")
}

func (s *server) changePassword(c echo.Context) error {
	refuse := func(status int, why string) error {
		frame, err := s.frame(c, views.SectionAccount)
		if err != nil {
			return err
		}
		return render(c, status, views.Account(frame, why))
	}
	name := route.Caller(c).User.Name
	password := passwordField(c, views.FieldPassword)
	if password != passwordField(c, views.FieldRepeat) {
		return refuse(http.StatusBadRequest, "The two new passwords differ.")
	}
	passwordID, err := s.users.PasswordID(c.Request().Context(), name)
	if err != nil {
		return err
	}
	if why := s.tryPassword(c, passwordID); why != "" {
		return refuse(http.StatusTooManyRequests, why)
	}
	token, err := s.users.ChangePassword(c.Request().Context(), name, passwordField(c, views.FieldOldPassword), password)
	if errors.Is(err, auth.ErrWrongPassword) {
		s.node.Log.Warn("change of password refused", "user", name, "address", c.RealIP())
		return refuse(http.StatusBadRequest, "The current password is wrong.")
	}
	s.throttle.Forgive(passwordID, clientAddress(c))
	if errors.Is(err, auth.ErrShortPassword) {
		return refuse(http.StatusBadRequest, sentence(err.Error()))
	}
	if err != nil {
		return err
	}
	s.note(c, "user.password", name, audit.Details{})
	if err := s.writeCookie(c, sessionCookie, token); err != nil {
		return err
	}
	return s.report(c, views.PathAccount, goodNews("Your password is changed, and your other browsers are signed out."))
}

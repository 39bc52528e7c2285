package web

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) sendToSignIn(c echo.Context) error {
	next := c.Request().URL.RequestURI()
	if c.Request().Method == http.MethodPost {
		// A change is not repeated after signing in; its page is opened again.
		next = localPath(c.Request().PostFormValue(views.FieldBack), views.PathHome)
	}
	if next == views.PathHome {
		return s.redirect(c, views.PathLogin)
	}
	return s.redirect(c, views.PathLogin+"?"+url.Values{views.FieldNext: {next}}.Encode())
}

func afterSignIn(c echo.Context) string {
	return localPath(form.Value(c, views.FieldNext), views.PathHome)
}

func (s *server) loginPage(c echo.Context) error {
	switch err := s.checker.Identify(c, route.Session); {
	case err == nil:
		return s.redirect(c, afterSignIn(c))
	case !errors.Is(err, auth.ErrNoSession):
		return err
	}
	return show(s, c, "", views.Login, views.LoginPage{Next: afterSignIn(c)})
}

func (s *server) signIn(c echo.Context) error {
	name := form.Text(c, views.FieldUsername)
	password := passwordField(c, views.FieldPassword)
	refuse := func(status int, why string) error {
		page := views.LoginPage{Username: name, Next: afterSignIn(c), Error: why}
		return render(c, status, views.Login(s.staticFrame(c), page))
	}

	if s.options.NoPasswords {
		return refuse(http.StatusForbidden, "Passwords are turned off. Use single sign-on.")
	}
	passwordID, err := s.users.PasswordID(c.Request().Context(), name)
	if err != nil {
		return err
	}
	if why := s.tryPassword(c, passwordID); why != "" {
		return refuse(http.StatusTooManyRequests, why)
	}
	token, err := s.users.SignIn(c.Request().Context(), name, password)
	if errors.Is(err, auth.ErrWrongPassword) {
		// The name is not logged: people type their password there by mistake.
		s.node.Log.Warn("sign-in refused", "address", c.RealIP())
		return refuse(http.StatusUnauthorized, sentence(err.Error()))
	}
	s.throttle.Forgive(passwordID, clientAddress(c))
	if err != nil {
		return err
	}
	if err := s.writeCookie(c, sessionCookie, token); err != nil {
		return err
	}
	name = auth.NormalName(name)
	s.audit.Note(c.Request().Context(), audit.Change{
		Who:     auth.AuditName(name),
		Action:  "user.sign_in",
		Target:  name,
		Details: audit.Details{Address: c.RealIP()},
	})
	return s.redirect(c, afterSignIn(c))
}

// tryPassword counts an attempt at a user's password, or says why it is refused.
func (s *server) tryPassword(c echo.Context, id auth.PasswordID) (refusal string) {
	wait := s.throttle.Try(s.node.DB.Now(), id, clientAddress(c))
	if wait <= 0 {
		return ""
	}
	c.Response().Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	return fmt.Sprintf("Too many wrong passwords. Try again in %s.", count(int(math.Ceil(wait.Minutes())), "minute"))
}

// clientAddress is the zero address for all who have none, as on a Unix socket.
func clientAddress(c echo.Context) netip.Addr {
	from, _ := netip.ParseAddr(c.RealIP())
	return from
}

func (s *server) signOut(c echo.Context) error {
	user := route.Caller(c).User
	if err := s.users.SignOut(c.Request().Context(), user.ID); err != nil {
		return err
	}
	s.note(c, "user.sign_out", user.Name, audit.Details{})
	if err := s.writeCookie(c, sessionCookie, ""); err != nil {
		return err
	}
	return s.report(c, views.PathLogin, goodNews("You are signed out."))
}

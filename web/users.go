package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) usersPage(c echo.Context) error {
	users, err := s.users.List(c.Request().Context())
	if err != nil {
		return err
	}
	return show(s, c, views.SectionUsers, views.Users, views.UsersPage{Users: users, Role: auth.Viewer})
}

func (s *server) addUser(c echo.Context) error {
	ctx := c.Request().Context()
	name := auth.NormalName(form.Text(c, views.FieldUsername))
	role := auth.Role(strings.ToLower(form.Text(c, views.FieldRole)))
	err := s.users.Add(ctx, name, passwordField(c, views.FieldPassword), role)
	if p, ok := errors.AsType[*problem.Error](userMistake(err)); ok {
		page := views.UsersPage{Name: name, Role: role, Error: sentence(p.Message)}
		if page.Users, err = s.users.List(ctx); err != nil {
			return err
		}
		frame, err := s.frame(c, views.SectionUsers)
		if err != nil {
			return err
		}
		return render(c, p.Status, views.Users(frame, page))
	}
	if err != nil {
		return err
	}
	s.note(c, "user.add", name, audit.Details{Role: string(role)})
	return s.report(c, views.PathUsers,
		goodNews("Added %s as %s. Give them the password; they can change it once signed in.", name, role))
}

// findUser returns the user in the path.
func (s *server) findUser(c echo.Context) (page views.UserPage, err error) {
	id, err := form.PathID(c)
	if err != nil {
		return page, err
	}
	users, err := s.users.List(c.Request().Context())
	if err != nil {
		return page, err
	}
	admins := 0
	for _, user := range users {
		if user.ID == id {
			page.User = user
		}
		if user.Role == auth.Admin {
			admins++
		}
	}
	if page.ID == 0 {
		return page, userMistake(auth.ErrNotFound)
	}
	page.LastAdmin = page.Role == auth.Admin && admins == 1
	return page, nil
}

func (s *server) userPage(c echo.Context) error {
	user, err := s.findUser(c)
	if err != nil {
		return err
	}
	return show(s, c, views.SectionUsers, views.User, user)
}

func (s *server) setRole(c echo.Context) error {
	user, err := s.findUser(c)
	if err != nil {
		return err
	}
	role, err := auth.ParseRole(form.Text(c, views.FieldRole))
	if err != nil {
		return userMistake(err)
	}
	was, err := s.users.SetRole(c.Request().Context(), user.Name, role)
	if err != nil {
		return userMistake(err)
	}
	if was == role {
		return s.report(c, views.PathUsers, views.Flash{Text: "The role of " + user.Name + " was already " + string(role) + "."})
	}
	s.note(c, "user.role", user.Name, audit.Details{Role: string(role), FormerRole: string(was)})
	if user.ID == route.Caller(c).User.ID {
		return s.report(c, views.PathAccount, goodNews("Your role is now %s.", role))
	}
	return s.report(c, views.PathUsers, goodNews("The role of %s is now %s.", user.Name, role))
}

func (s *server) setPassword(c echo.Context) error {
	user, err := s.findUser(c)
	if err != nil {
		return err
	}
	// An admin's open browser must not be enough to replace their password.
	if user.ID == route.Caller(c).User.ID {
		return s.report(c, views.PathAccount, views.Flash{
			Tone: views.Warning,
			Text: "To change your own password, give the current one here.",
		})
	}
	if err := s.users.SetPassword(c.Request().Context(), user.Name, passwordField(c, views.FieldPassword)); err != nil {
		return userMistake(err)
	}
	s.note(c, "user.password", user.Name, audit.Details{})
	return s.report(c, views.PathUsers, goodNews("The user %s has a new password and is signed out everywhere.", user.Name))
}

func (s *server) removeUser(c echo.Context) error {
	user, err := s.findUser(c)
	if err != nil {
		return err
	}
	confirmed, err := form.Bool(c, views.FieldConfirm, false)
	if err != nil {
		return err
	}
	if !confirmed && !user.LastAdmin {
		return show(s, c, views.SectionUsers, views.ConfirmRemoveUser, user.User)
	}
	if err := s.users.Remove(c.Request().Context(), user.Name); err != nil {
		return userMistake(err)
	}
	s.note(c, "user.remove", user.Name, audit.Details{})
	if user.ID == route.Caller(c).User.ID {
		return s.report(c, views.PathLogin, goodNews("Your account is removed."))
	}
	return s.report(c, views.PathUsers, goodNews("Removed %s.", user.Name))
}

// userMistake makes a problem of an error that a form about users caused.
func userMistake(err error) error {
	switch {
	case errors.Is(err, auth.ErrInvalidName), errors.Is(err, auth.ErrInvalidRole), errors.Is(err, auth.ErrShortPassword):
		return problem.InvalidParam("%v", err)
	case errors.Is(err, auth.ErrExists):
		return problem.New(http.StatusConflict, "exists", "that username is taken")
	case errors.Is(err, auth.ErrLastAdmin):
		return problem.New(http.StatusConflict, "last_admin", auth.ErrLastAdmin.Error())
	case errors.Is(err, auth.ErrSingleSignOn):
		return problem.New(http.StatusConflict, "single_sign_on", auth.ErrSingleSignOn.Error())
	case errors.Is(err, auth.ErrNotFound):
		return problem.NotFound(auth.ErrNotFound.Error())
	}
	return err
}

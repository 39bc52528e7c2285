package web

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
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
	name := auth.NormalName(textField(c, views.FieldUsername))
	role, err := auth.ParseRole(textField(c, views.FieldRole))
	if err == nil {
		err = s.users.Add(ctx, name, passwordField(c, views.FieldPassword), role)
	}
	if p, ok := errors.AsType[*problem](userMistake(err)); ok {
		page := views.UsersPage{Name: name, Role: role, Error: sentence(p.message)}
		if page.Users, err = s.users.List(ctx); err != nil {
			return err
		}
		frame, err := s.frame(c, views.SectionUsers)
		if err != nil {
			return err
		}
		return render(c, p.status, views.Users(frame, page))
	}
	if err != nil {
		return err
	}
	s.record(c, "user.add", name, string(role))
	return s.report(c, views.PathUsers, goodNews("Added %s as %s. Give them the password; they can change it once signed in.", name, role))
}

// findUser returns the user in the path.
func (s *server) findUser(c echo.Context) (page views.UserPage, err error) {
	id, err := pathID(c)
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
	role, err := auth.ParseRole(textField(c, views.FieldRole))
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
	s.record(c, "user.role", user.Name, "from "+string(was)+" to "+string(role))
	if user.ID == currentUser(c).ID {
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
	if user.ID == currentUser(c).ID {
		return s.report(c, views.PathAccount, views.Flash{Tone: views.Warning, Text: "To change your own password, give the current one here."})
	}
	if err := s.users.SetPassword(c.Request().Context(), user.Name, passwordField(c, views.FieldPassword)); err != nil {
		return userMistake(err)
	}
	s.record(c, "user.password", user.Name, "")
	return s.report(c, views.PathUsers, goodNews("The user %s has a new password and is signed out everywhere.", user.Name))
}

func (s *server) removeUser(c echo.Context) error {
	user, err := s.findUser(c)
	if err != nil {
		return err
	}
	confirmed, err := boolField(c, views.FieldConfirm, false)
	if err != nil {
		return err
	}
	if !confirmed && !user.LastAdmin {
		return show(s, c, views.SectionUsers, views.ConfirmRemoveUser, user.User)
	}
	if err := s.users.Remove(c.Request().Context(), user.Name); err != nil {
		return userMistake(err)
	}
	s.record(c, "user.remove", user.Name, "")
	if user.ID == currentUser(c).ID {
		return s.report(c, views.PathLogin, goodNews("Your account is removed."))
	}
	return s.report(c, views.PathUsers, goodNews("Removed %s.", user.Name))
}

// userMistake makes a problem of an error that a form about users caused.
func userMistake(err error) error {
	switch {
	case errors.Is(err, auth.ErrInvalidName), errors.Is(err, auth.ErrInvalidRole), errors.Is(err, auth.ErrShortPassword):
		return invalidParam("%v", err)
	case errors.Is(err, auth.ErrExists):
		return &problem{http.StatusConflict, "exists", "that username is taken"}
	case errors.Is(err, auth.ErrLastAdmin):
		return &problem{http.StatusConflict, "last_admin", auth.ErrLastAdmin.Error()}
	case errors.Is(err, auth.ErrNotFound):
		return notFound(auth.ErrNotFound.Error())
	}
	return err
}

package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/views"
)

// The flash has a cookie of its own, so that a slow page that uses it up
// cannot write an old session over a new one.
const (
	sessionCookie = "belfry_session"
	flashCookie   = "belfry_flash"
	cookieValue   = "v"
)

func (s *server) newCookieStore(ctx context.Context) (*sessions.CookieStore, error) {
	key, err := s.users.CookieKey(ctx)
	if err != nil {
		return nil, err
	}
	store := sessions.NewCookieStore(key[:32], key[32:])
	store.Options = &sessions.Options{
		Path:     cmp.Or(s.link(""), "/"),
		HttpOnly: true,
		Secure:   s.base.Scheme == "https",
		SameSite: http.SameSiteLaxMode,
	}
	store.MaxAge(int(auth.SessionLifetime.Seconds()))
	return store, nil
}

// readCookie returns "" for a cookie that is missing or not ours.
func (s *server) readCookie(c echo.Context, name string) string {
	session, _ := s.cookies.New(c.Request(), name)
	value, _ := session.Values[cookieValue].(string)
	return value
}

// writeCookie deletes the cookie if value is "".
func (s *server) writeCookie(c echo.Context, name, value string) error {
	return s.writeCookieFor(c, name, value, auth.SessionLifetime)
}

func (s *server) writeCookieFor(c echo.Context, name, value string, lifetime time.Duration) error {
	session, _ := s.cookies.New(c.Request(), name)
	session.Options.MaxAge = int(lifetime.Seconds())
	session.Values[cookieValue] = value
	session.Options.Secure = session.Options.Secure || c.IsTLS()
	if value == "" {
		session.Options.MaxAge = -1
	}
	if err := session.Save(c.Request(), c.Response()); err != nil {
		return fmt.Errorf("write cookie %s: %w", name, err)
	}
	return nil
}

// sessionUser finds who is signed in.
func (s *server) sessionUser(c echo.Context) (auth.User, error) {
	token := s.readCookie(c, sessionCookie)
	if token == "" {
		return auth.User{}, auth.ErrNoSession
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), readTimeout)
	defer cancel()
	user, err := s.users.SignedIn(ctx, token)
	if err == nil && !s.maySignIn(user) {
		return auth.User{}, auth.ErrNoSession
	}
	return user, err
}

// maxFlash keeps the cookie under 4 KiB even if JSON escapes every character.
const maxFlash = 300

func (s *server) setFlash(c echo.Context, flash views.Flash) error {
	flash.Text = s.node.Secrets.Scrub(flash.Text)
	if text := []rune(flash.Text); len(text) > maxFlash {
		flash.Text = string(text[:maxFlash-1]) + "…"
	}
	encoded, err := json.Marshal(flash)
	if err != nil {
		return fmt.Errorf("encode the flash: %w", err)
	}
	return s.writeCookie(c, flashCookie, string(encoded))
}

// takeFlash reads the flash and deletes it. A POST, or a page that refreshes itself, leaves it for the next page.
func (s *server) takeFlash(c echo.Context) (views.Flash, error) {
	var flash views.Flash
	encoded := s.readCookie(c, flashCookie)
	r := c.Request()
	if encoded == "" || r.Method != http.MethodGet || r.Header.Get(views.RefreshHeader) != "" {
		return flash, nil
	}
	if err := s.writeCookie(c, flashCookie, ""); err != nil {
		return flash, err
	}
	if err := json.Unmarshal([]byte(encoded), &flash); err != nil {
		return flash, fmt.Errorf("decode the flash: %w", err)
	}
	return flash, nil
}

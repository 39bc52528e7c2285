package web

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/token"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) tokensPage(c echo.Context) error {
	return s.showTokens(c, http.StatusOK, views.TokensPage{})
}

func (s *server) showTokens(c echo.Context, status int, page views.TokensPage) (err error) {
	if page.Tokens, err = s.tokens.List(c.Request().Context()); err != nil {
		return err
	}
	frame, err := s.frame(c, views.SectionTokens)
	if err != nil {
		return err
	}
	return render(c, status, views.Tokens(frame, page))
}

// addToken answers with the secret itself, since a redirect would have to keep it in a cookie or a URL.
func (s *server) addToken(c echo.Context) error {
	// The frame is read first, so that no error can come between adding the token and showing it.
	frame, err := s.frame(c, views.SectionTokens)
	if err != nil {
		return err
	}
	request := token.Request{
		Name:    form.Text(c, views.FieldName),
		Can:     c.Request().Form[views.FieldCan],
		Only:    form.Text(c, views.FieldOnly),
		Expires: form.Text(c, views.FieldExpires),
	}
	added, secret, err := s.tokens.Add(c.Request().Context(), route.Caller(c).Name, request)
	if p := problem.Of(err); err != nil && isMistake(p) {
		return s.showTokens(c, p.Status, views.TokensPage{Request: request, Error: sentence(p.Message)})
	}
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.NewToken(frame, views.NewTokenPage{Token: added, Secret: secret}))
}

func (s *server) removeTokenQuestion(c echo.Context) error {
	tokens, err := s.tokens.List(c.Request().Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Name == token.NormalName(c.Param("name")) })
	if i < 0 {
		return token.ErrNotFound
	}
	return show(s, c, views.SectionTokens, views.ConfirmRemoveToken, tokens[i])
}

func (s *server) removeToken(c echo.Context) error {
	name := token.NormalName(c.Param("name"))
	if err := s.tokens.Remove(c.Request().Context(), route.Caller(c).Name, name); err != nil {
		return err
	}
	return s.report(c, views.PathTokens, goodNews("Removed the token %s.", name))
}

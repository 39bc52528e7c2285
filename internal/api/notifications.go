package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/bell"
)

func (a *API) notificationRoutes() []route.Route {
	return []route.Route{{
		Method:  http.MethodGet,
		Path:    "/api/v1/notifications",
		Access:  route.APIToken.With(auth.Read),
		Scope:   route.ByHandler,
		Handle:  a.listNotifications,
		OpenAPI: listUsage[bell.Notification]("listNotifications", "List what rang the bell, newest first."),
	}}
}

func (a *API) listNotifications(c echo.Context) error {
	size, err := pageSize(c)
	if err != nil {
		return err
	}
	page, err := a.Lists.Notifications(c, size)
	if err != nil {
		return err
	}
	for i, n := range page.Items {
		if n.URL != "" {
			page.Items[i].URL = a.BaseURL + n.URL
		}
	}
	return answerList(c, page.Items, idCursor(page.Next))
}

package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

// healthTimeout is under the time that load balancers usually allow.
const healthTimeout = 3 * time.Second

func (s *server) health(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), healthTimeout)
	defer cancel()
	if err := s.node.DB.Ping(ctx); err != nil {
		return fmt.Errorf("%w: %w", errUnavailable, err)
	}
	return c.JSON(http.StatusOK, answer{Status: "ok"})
}

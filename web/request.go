package web

import (
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/views"
)

// maxSelection bounds a list of ids. A filter has no limit.
const maxSelection = 1000

// tickedIDs returns at least one id, or an error. noun is what the list holds.
func tickedIDs(c echo.Context, noun string) ([]int64, error) {
	var ids []int64
	for _, text := range c.Request().Form[views.FieldID] {
		id, ok := form.ParseID(text)
		if !ok {
			return nil, problem.InvalidParam("%.40q is not the id of any %s", text, noun)
		}
		ids = append(ids, id)
	}
	switch {
	case len(ids) == 0:
		return nil, problem.InvalidParam("nothing was changed: tick at least one %s first", noun)
	case len(ids) > maxSelection:
		return nil, problem.InvalidParam("a selection holds at most %s; act on a filter instead", count(maxSelection, noun))
	}
	return ids, nil
}

// back is the page that a form was on.
func back(c echo.Context, otherwise string) string {
	return localPath(form.Value(c, views.FieldBack), otherwise)
}

// localPath returns target if a redirect to it stays inside the dashboard.
func localPath(target, otherwise string) string {
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") ||
		strings.Contains(u.Path, `\`) || path.Clean(u.Path) != u.Path {
		return otherwise
	}
	return target
}

package api

import (
	"maps"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/route"
)

const ignoredKey = "ignored fields"

// withIgnoredFields makes each list set aside the fields that its row does not declare.
// Its handler never sees them, so a field that the answer calls ignored has had no effect.
func withIgnoredFields(rows []route.Route) []route.Route {
	for i, row := range rows {
		if row.OpenAPI.IsList {
			rows[i].Handle = func(c echo.Context) error {
				setAsideUnknownFields(c, row.OpenAPI.Query)
				return row.Handle(c)
			}
		}
	}
	return rows
}

func setAsideUnknownFields(c echo.Context, known []openapi.Parameter) {
	fields := c.Request().Form
	var ignored []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.ContainsFunc(known, func(p openapi.Parameter) bool { return p.Name == name }) {
			ignored = append(ignored, name)
			fields.Del(name)
		}
	}
	c.Set(ignoredKey, ignored)
}

// ignoredFields returns the names that were set aside, sorted.
func ignoredFields(c echo.Context) []string {
	ignored, _ := c.Get(ignoredKey).([]string)
	return ignored
}

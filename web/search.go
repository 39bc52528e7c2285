package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/views"
)

// search reads up to SearchDepth rows, from where the request says. ids is never nil.
func search[F any](s *server, c echo.Context, in listing.Searcher[F], filter F) ([]int64, views.Stretch, error) {
	from, err := form.ID(c, views.FieldFrom)
	if err != nil {
		return nil, views.Stretch{}, err
	}
	ids, further, err := in(c.Request().Context(), filter, from, s.lists.SearchDepth)
	return ids, views.Stretch{Depth: s.lists.SearchDepth, From: from, Further: further}, err
}

// pageOfIDs is the page that follows the id after, or the first page if ids lacks it.
func pageOfIDs(ids []int64, after int64) (page []int64, next int64) {
	return listing.Cut(ids[slices.Index(ids, after)+1:], pageSize, func(id int64) int64 { return id })
}

package api

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/openapi"
	"github.com/belfry-cron/belfry/internal/problem"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

type list[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
	// Ignored has the fields of the query that the route does not know.
	Ignored []string `json:"ignored,omitempty"`
}

// listUsage describes a route that answers with a list of T.
func listUsage[T any](id, summary string, filters ...openapi.Parameter) openapi.Usage {
	paging := []openapi.Parameter{
		openapi.Query("limit", &openapi.Integer, "1 to 1000; the default is 100."),
		openapi.Query("after", &openapi.Text, "The `next` of the page before."),
	}
	return openapi.Usage{ID: id, Summary: summary, Query: slices.Concat(filters, paging), Answer: schemaFor[list[T]](), IsList: true}
}

func textFilter(name string) openapi.Parameter { return openapi.Query(name, &openapi.Text, "") }

var searchFilter = openapi.Query("q", &openapi.Text,
	"Text to look for. One request reads up to 10,000 rows, so a page can be empty and still have a next.")

func pageSize(c echo.Context) (int, error) { return limitField(c, 1, defaultLimit) }

func limitField(c echo.Context, least, whenAbsent int) (int, error) {
	text := form.Value(c, "limit")
	if text == "" {
		return whenAbsent, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit < least || limit > maxLimit {
		return 0, problem.InvalidParam("limit must be a whole number from %d to %d", least, maxLimit)
	}
	return limit, nil
}

// answerList sends one page. next is "" on the last.
func answerList[T any](c echo.Context, items []T, next string) error {
	return c.JSON(http.StatusOK, newList(c, items, next))
}

func newList[T any](c echo.Context, items []T, next string) list[T] {
	page := list[T]{Items: append([]T{}, items...), Ignored: ignoredFields(c)}
	if next != "" {
		page.Next = &next
	}
	return page
}

// idCursor is the next of a list that is ordered by id.
func idCursor(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// answerOwn is answerByName for the items whose name the caller may know of.
func answerOwn[T any](c echo.Context, all []T, name func(T) string) error {
	return answerByName(c, naming.Within(only(c), all, name), name)
}

// answerByName sends one page of a list that is small enough to have in full.
func answerByName[T any](c echo.Context, all []T, name func(T) string) error {
	page, err := pageByName(c, all, name)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, page)
}

func pageByName[T any](c echo.Context, all []T, name func(T) string) (list[T], error) {
	size, err := pageSize(c)
	if err != nil {
		return list[T]{}, err
	}
	rest := slices.DeleteFunc(all, func(item T) bool { return name(item) <= form.Value(c, "after") })
	slices.SortFunc(rest, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	items, next := listing.Cut(rest, size, name)
	return newList(c, items, next), nil
}

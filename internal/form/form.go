// Package form reads typed values from a request's path, query and form. A bad
// value is an error that names its field.
package form

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/task"
)

// MaxBody is the size of the largest request body, in bytes.
const MaxBody = 8 << 20

// Parse reads the query and the form, so that no handler meets a field that was silently dropped.
// A JSON body is left for the handler.
func Parse(c echo.Context) error {
	r := c.Request()
	if r.ContentLength > MaxBody {
		return problem.ErrTooLarge
	}
	if HasJSON(c) {
		return ParseQuery(c)
	}
	if err := r.ParseForm(); err != nil {
		return unreadable(err)
	}
	if err := r.ParseMultipartForm(MaxBody); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return unreadable(err)
	}
	return nil
}

// ParseQuery is Parse for a route whose body is JSON. It leaves the body unread.
func ParseQuery(c echo.Context) error {
	r := c.Request()
	if r.ContentLength > MaxBody {
		return problem.ErrTooLarge
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return unreadable(err)
	}
	r.Form = query
	r.PostForm = url.Values{}
	return nil
}

func unreadable(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.ErrTooLarge
	}
	return problem.InvalidParam("the query or form cannot be read: %v", err)
}

// Value is a field of the query or form, as it was sent.
func Value(c echo.Context, name string) string {
	return c.Request().Form.Get(name)
}

// Text is a field trimmed and cleaned as stored text is, so that the two can be compared.
func Text(c echo.Context, name string) string {
	return strings.TrimSpace(redact.Text([]byte(Value(c, name))))
}

// Choice is one of choices, in any letter case, or "" when the field is absent.
func Choice[T ~string](c echo.Context, name string, choices ...T) (T, error) {
	value := T(strings.ToLower(Text(c, name)))
	if value != "" && !slices.Contains(choices, value) {
		return "", problem.InvalidParam("%s must be one of %v", name, choices)
	}
	return value, nil
}

// Bool reads 0 or 1, or true or false.
func Bool(c echo.Context, name string, whenAbsent bool) (bool, error) {
	if Value(c, name) == "" {
		return whenAbsent, nil
	}
	value, err := strconv.ParseBool(Value(c, name))
	if err != nil {
		return false, problem.InvalidParam("%s must be 0 or 1", name)
	}
	return value, nil
}

// ID is 0 when the field is absent.
func ID(c echo.Context, name string) (int64, error) {
	if Value(c, name) == "" {
		return 0, nil
	}
	id, ok := ParseID(Value(c, name))
	if !ok {
		return 0, problem.InvalidParam("%s must be an id, which is a positive whole number", name)
	}
	return id, nil
}

// PathID is the :id of the route's path. Anything but an id is a 404.
func PathID(c echo.Context) (int64, error) {
	id, ok := ParseID(c.Param("id"))
	if !ok {
		return 0, problem.ErrNotFound
	}
	return id, nil
}

// ParseID reads a positive whole number.
func ParseID(text string) (int64, bool) {
	id, err := strconv.ParseInt(text, 10, 64)
	return id, err == nil && id > 0
}

// Params returns those of a task's params that have a field. The field's name is prefix and then the param's.
func Params(c echo.Context, t task.Task, prefix string) map[string]string {
	params := map[string]string{}
	for name := range t.Params {
		if c.Request().Form.Has(prefix + name) {
			params[name] = Value(c, prefix+name)
		}
	}
	return params
}

package web

import (
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/views"
)

// readForm parses the query and the form once, so that handlers never meet a
// field that was silently dropped. An API body is JSON and is left unread.
func readForm(c echo.Context, need access) error {
	r := c.Request()
	if r.ContentLength > maxBody {
		return errTooLarge
	}
	var err error
	if need == apiToken {
		r.Form, err = url.ParseQuery(r.URL.RawQuery)
		r.PostForm = url.Values{}
	} else if err = r.ParseForm(); err == nil {
		err = r.ParseMultipartForm(maxBody)
	}
	if err == nil || errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	return invalidParam("the query or form cannot be read: %v", err)
}

// field is a value of the query or form.
func field(c echo.Context, name string) string {
	return c.Request().Form.Get(name)
}

// textField is a field that is about to be compared with stored text.
func textField(c echo.Context, name string) string {
	return strings.TrimSpace(redact.Text([]byte(field(c, name))))
}

// choiceField is one of choices, in any letter case, or "" when absent.
func choiceField[T ~string](c echo.Context, name string, choices ...T) (T, error) {
	value := T(strings.ToLower(textField(c, name)))
	if value != "" && !slices.Contains(choices, value) {
		return "", invalidParam("%s must be one of %v", name, choices)
	}
	return value, nil
}

func boolField(c echo.Context, name string, absent bool) (bool, error) {
	if field(c, name) == "" {
		return absent, nil
	}
	value, err := strconv.ParseBool(field(c, name))
	if err != nil {
		return false, invalidParam("%s must be 0 or 1", name)
	}
	return value, nil
}

// idField is 0 when absent.
func idField(c echo.Context, name string) (int64, error) {
	if field(c, name) == "" {
		return 0, nil
	}
	id, ok := parseID(field(c, name))
	if !ok {
		return 0, invalidParam("%s must be an id, which is a positive whole number", name)
	}
	return id, nil
}

// maxSelection bounds a list of ids. A filter has no limit.
const maxSelection = 1000

// tickedIDs returns at least one id, or an error. noun is what the list holds.
func tickedIDs(c echo.Context, noun string) ([]int64, error) {
	var ids []int64
	for _, text := range c.Request().Form[views.FieldID] {
		id, ok := parseID(text)
		if !ok {
			return nil, invalidParam("%.40q is not the id of any %s", text, noun)
		}
		ids = append(ids, id)
	}
	switch {
	case len(ids) == 0:
		return nil, invalidParam("nothing was changed: tick at least one %s first", noun)
	case len(ids) > maxSelection:
		return nil, invalidParam("a selection holds at most %s; act on a filter instead", count(maxSelection, noun))
	}
	return ids, nil
}

func pathID(c echo.Context) (int64, error) {
	id, ok := parseID(c.Param("id"))
	if !ok {
		return 0, errNotFound
	}
	return id, nil
}

func parseID(text string) (int64, bool) {
	id, err := strconv.ParseInt(text, 10, 64)
	return id, err == nil && id > 0
}

// back is the page that a form was on.
func back(c echo.Context, otherwise string) string {
	return localPath(field(c, views.FieldBack), otherwise)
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

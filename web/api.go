package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

// answer is the body of a success that has little else to say.
type answer struct {
	Status     string `json:"status"`
	RunID      int64  `json:"run_id,omitempty"`
	MergedInto int64  `json:"merged_into,omitempty"`
}

type list[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
}

func limitField(c echo.Context) (int, error) { return limitOr(c, 1, defaultLimit) }

func limitOr(c echo.Context, least, absent int) (int, error) {
	if field(c, "limit") == "" {
		return absent, nil
	}
	limit, err := strconv.Atoi(field(c, "limit"))
	if err != nil || limit < least || limit > maxLimit {
		return 0, invalidParam("limit must be a whole number from %d to %d", least, maxLimit)
	}
	return limit, nil
}

// answerList sends one page. next is "" on the last.
func answerList[T any](c echo.Context, items []T, next string) error {
	page := list[T]{Items: append([]T{}, items...)}
	if next != "" {
		page.Next = &next
	}
	return c.JSON(http.StatusOK, page)
}

func idCursor(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// answerByName sends one page of a list that is small enough to have in full.
func answerByName[T any](c echo.Context, all []T, name func(T) string) error {
	limit, err := limitField(c)
	if err != nil {
		return err
	}
	rest := slices.DeleteFunc(all, func(item T) bool { return name(item) <= field(c, "after") })
	slices.SortFunc(rest, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	items, next := cutPage(rest, limit, name)
	return answerList(c, items, next)
}

// readJSON decodes the body, if there is one, whatever its Content-Type says:
// curl -d calls everything a form.
func readJSON[T any](c echo.Context, into *T) error {
	decoder := json.NewDecoder(c.Request().Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("more follows the first value")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return &problem{http.StatusBadRequest, "invalid_json", "the body is not the JSON expected here: " + err.Error()}
}

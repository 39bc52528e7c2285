package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/belfry-cron/belfry/internal/problem"
)

// readJSON decodes the body, if there is one. It ignores the Content-Type,
// because curl -d sends that of a form.
func readJSON[T any](c echo.Context, into *T) error {
	decoder := json.NewDecoder(transform.NewReader(c.Request().Body, unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	return bodyProblem(decodeAll(decoder, into))
}

// decodeAll returns io.EOF once it has read all: one value, or none.
func decodeAll[T any](decoder *json.Decoder, into *T) error {
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); err != nil {
		return err
	}
	return errors.New("more follows the first value")
}

// bodyProblem words the error that ended the reading of a body. It is nil for io.EOF.
func bodyProblem(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.ErrTooLarge
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return problem.New(http.StatusBadRequest, "invalid_json", "the body is not the JSON expected here: "+err.Error())
}

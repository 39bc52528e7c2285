package api

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/problem"
)

// jsonFields is a JSON object that was sent to the trigger or tick URL in place of a form.
type jsonFields map[string]json.RawMessage

// readJSONFields returns none unless the body is a JSON object.
func readJSONFields(c echo.Context) (jsonFields, error) {
	var body json.RawMessage
	if form.HasJSON(c) {
		if err := readJSON(c, &body); err != nil {
			return nil, err
		}
	}
	return fieldsOf(body)
}

// fieldsOf returns none for any JSON but an object. PHP, for one, writes an empty array as [].
func fieldsOf(value json.RawMessage) (jsonFields, error) {
	fields := jsonFields{}
	if !bytes.HasPrefix(value, []byte("{")) {
		return fields, nil
	}
	err := json.Unmarshal(value, &fields)
	return fields, err
}

// liftParams lets params stand under "params", as the API takes them, as well as beside the other fields.
func (f jsonFields) liftParams() error {
	params, err := fieldsOf(f["params"])
	maps.Copy(f, params)
	return err
}

// copyToForm gives the form the named fields, in place of those from the query. A null counts as absent.
func (f jsonFields) copyToForm(c echo.Context, names ...string) error {
	for _, name := range names {
		value, ok := f[name]
		if !ok || string(value) == "null" {
			continue
		}
		text := string(value) // a number keeps every digit
		switch value[0] {
		case '{', '[':
			return problem.InvalidParam("%s must be a string, a number, true or false", name)
		case '"':
			if err := json.Unmarshal(value, &text); err != nil {
				return err
			}
		}
		c.Request().Form.Set(name, text)
	}
	return nil
}

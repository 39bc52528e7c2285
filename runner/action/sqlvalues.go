package action

import (
	"bytes"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/runner/source"
)

// sqlValues gives each placeholder its value. It also returns the names of the payload's fields, in order.
func sqlValues(in Input) (values source.Values, fields []string) {
	values = source.Values{}
	var first json.RawMessage
	dec := json.NewDecoder(bytes.NewReader(in.Payload))
	if open, err := dec.Token(); err == nil && open == json.Delim('{') {
		for name, value, ok := nextField(dec); ok; name, value, ok = nextField(dec) {
			if first == nil {
				first = value
			}
			fields = append(fields, name)
			values[name] = sqlValue(value)
		}
	}
	maps.Copy(values, in.Exact)
	for name, value := range in.Params {
		values[name] = value
	}

	values["payload"] = nil
	if len(in.Payload) > 0 {
		values["payload"] = string(in.Payload)
	}
	if in.Fence != 0 {
		values["belfry_fence"] = json.Number(idText(in.Fence))
	}
	if in.Date != "" {
		values["date"] = in.Date
	}
	if in.ItemID != "" || string(first) == `""` {
		values["item_id"] = itemIDValue(in, fields, first)
	}
	return values, fields
}

// itemIDValue gives the id the type that it had in its row. As a number, "7" would
// match "007" and "7up" in a MySQL text column; as text, 7 would match nothing
// in a SQLite column with no declared type.
func itemIDValue(in Input, fields []string, first json.RawMessage) any {
	if len(fields) == 0 {
		return in.ItemID
	}
	if exact, ok := in.Exact[fields[0]]; ok {
		return exact
	}
	if string(first) == in.ItemID && isInteger(in.ItemID) {
		return json.Number(in.ItemID)
	}
	return in.ItemID
}

func isInteger(s string) bool {
	_, err := strconv.ParseUint(strings.TrimPrefix(s, "-"), 10, 64)
	return err == nil
}

func sqlValue(value json.RawMessage) any {
	switch value[0] {
	case 'n':
		return nil
	case 't', 'f':
		return value[0] == 't'
	case '{', '[':
		return string(value)
	case '"':
		var s string
		_ = json.Unmarshal(value, &s) // the decoder has checked it
		return s
	}
	return json.Number(value)
}

// nextField reads on in a JSON object whose opening brace is behind dec.
func nextField(dec *json.Decoder) (name string, value json.RawMessage, ok bool) {
	key, err := dec.Token()
	name, ok = key.(string)
	if err != nil || !ok || dec.Decode(&value) != nil {
		return "", nil, false
	}
	return name, value, true
}

package config

import (
	"encoding/json"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/runner/action"
)

// conditionKeys are the keys that judge what would otherwise be a success.
type conditionKeys struct{ okIf, errorIf value }

func (k *conditionKeys) fields() []field {
	return []field{{"ok_if", keep(&k.okIf)}, {"error_if", keep(&k.errorIf)}}
}

// condition reads `ok_if` or `error_if`. It is nil when absent.
func (v value) condition() *action.Condition {
	if !v.given() {
		return nil
	}
	const example = `{output: "^Done$"} or {json: {success: true}}`
	if v.node.Kind != yaml.MappingNode {
		v.fail("write `output` or `json` under it, as in %s", example)
		return nil
	}
	var c action.Condition
	read := v.r.faultless(func() {
		v.fields([]field{
			{"output", into(&c.Output, value.outputPattern)},
			{"json", into(&c.JSON, value.resultFields)},
		}, nil)
	})
	if read && c.Validate() != nil {
		v.fail("there is no `output` or `json`; write one, as in %s", example)
	}
	return &c
}

func (v value) outputPattern() string {
	var text string
	read := v.r.faultless(func() {
		if pattern := v.pattern(); pattern != nil {
			text = pattern.String()
		}
	})
	if read && text == "" {
		v.fail(`this is empty, and would match any output; write "." for any text at all`)
	}
	return text
}

func (v value) resultFields() json.RawMessage {
	if v.node.Kind != yaml.MappingNode || len(v.node.Content) == 0 {
		v.fail("write the fields that the result must have, with no quotes around the whole, as in {success: true}")
		return nil
	}
	return v.payload()
}

func (v value) exitCode() int {
	return v.within(0, 255, "an exit code; write 0 to 255, or a list such as [0, 24]")
}

package config

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxPayloadSize = 1 << 20

// payload turns YAML into JSON, with its keys in order and its numbers as written.
func (v value) payload() json.RawMessage {
	if v.node.Kind == yaml.ScalarNode && strings.HasPrefix(strings.TrimSpace(v.node.Value), "{") {
		v.fail("this is text that looks like JSON; write it without the quotes around it, as in {order: 7}")
		return nil
	}
	var out bytes.Buffer
	v.writeJSON(&out)
	if out.Len() > maxPayloadSize {
		v.fail("this is over the limit of 1 MiB for a payload")
	}
	return out.Bytes()
}

func (v value) writeJSON(out *bytes.Buffer) {
	switch v.node.Kind {
	case yaml.MappingNode:
		out.WriteByte('{')
		for i, e := range v.entries() {
			if i > 0 {
				out.WriteByte(',')
			}
			if strings.Contains(e.key, ":") && e.absent() && e.node.Value == "" {
				e.fault("write `key: value`, with a space after the colon")
			}
			writeString(out, e.key)
			out.WriteByte(':')
			e.writeJSON(out)
		}
		out.WriteByte('}')
	case yaml.SequenceNode:
		out.WriteByte('[')
		for i, member := range v.list() {
			if i > 0 {
				out.WriteByte(',')
			}
			member.writeJSON(out)
		}
		out.WriteByte(']')
	default:
		v.writeScalar(out)
	}
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

func (v value) writeScalar(out *bytes.Buffer) {
	tag := v.node.ShortTag()
	written := v.node.Value
	switch {
	case v.absent():
		out.WriteString("null")
	case v.node.Style == 0 && jsonNumber.MatchString(written):
		out.WriteString(written)
	case tag == "!!bool" && (strings.EqualFold(written, "true") || strings.EqualFold(written, "false")):
		out.WriteString(strings.ToLower(written))
	case tag == "!!int", tag == "!!float":
		v.fail("JSON has no number spelled %.60q; write it as in 7 or 0.5, or put it in quotes to keep it as text", written)
	default:
		writeString(out, v.text())
	}
}

func writeString(out *bytes.Buffer, text string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	out.Truncate(out.Len() - len("\n"))
}

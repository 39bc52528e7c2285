package pool

import (
	"bytes"
	"encoding/json"

	"github.com/belfry-cron/belfry/internal/callbody"
	"github.com/belfry-cron/belfry/internal/judge"
	"github.com/belfry-cron/belfry/runner/action"
)

const protocolVersion = 1

// callLine is what a worker reads from its stdin.
type callLine struct {
	Call string `json:"call"`
	callbody.Body
	IdempotencyKey *string       `json:"idempotency_key"`
	MaxAttempts    *int          `json:"max_attempts"`
	Retried        *action.Retry `json:"retried"`
}

func encodeCall(id string, in action.Input) ([]byte, error) {
	line := callLine{
		Call: id,
		Body: callbody.Call{
			Task: in.Task, RunID: in.RunID, JobID: in.JobID, Date: in.Date, ItemID: in.ItemID,
			Attempt: in.Attempt, Fence: in.Fence, Params: in.Params, Payload: in.Payload,
		}.Body(),
		Retried: in.Retried,
	}
	if in.IdempotencyKey != "" {
		line.IdempotencyKey = &in.IdempotencyKey
	}
	if in.MaxAttempts > 0 {
		line.MaxAttempts = &in.MaxAttempts
	}
	encoded, err := json.Marshal(line)
	return append(encoded, '\n'), err
}

// message is a JSON object that a worker has printed on a line.
type message struct {
	// own has the fields that belong to the protocol.
	own judge.Result
	// rest is an object with the other fields in their order, or nil if there are none.
	rest []byte
}

func isOwnField(name string) bool {
	switch name {
	case "ready", "limits", "answer", "retire", "next_payload", "uses_attempt":
		return true
	}
	return false
}

// parseMessage returns false for a line that is not one JSON object.
func parseMessage(line []byte) (m message, ok bool) {
	if !json.Valid(line) {
		return m, false
	}
	m.own.Fields = map[string]json.RawMessage{}
	// The line is valid and begins with a brace, so no step can fail.
	decoder := json.NewDecoder(bytes.NewReader(line))
	_, _ = decoder.Token()
	for decoder.More() {
		start := decoder.InputOffset()
		key, _ := decoder.Token()
		name, _ := key.(string)
		var value json.RawMessage
		_ = decoder.Decode(&value)
		if isOwnField(name) {
			m.own.Fields[name] = value
			continue
		}
		m.rest = append(m.rest, ',')
		m.rest = append(m.rest, bytes.TrimLeft(line[start:decoder.InputOffset()], ", \t\r")...)
	}
	if m.rest != nil {
		m.rest[0] = '{'
		m.rest = append(m.rest, '}')
	}
	return m, true
}

func (m message) has(name string) bool { return m.own.Fields[name] != nil }

func (m message) result() judge.Result { return judge.ParseResult(m.rest) }

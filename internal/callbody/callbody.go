// Package callbody is the JSON that tells an application what to work on.
package callbody

import "encoding/json"

// Call is what the application is told.
type Call struct {
	Task         string
	RunID, JobID int64
	Date, ItemID string
	Attempt      int
	Fence        int64
	Params       map[string]string
	Payload      json.RawMessage
}

// Body has every field every time, as null where it does not apply. Embed it to add more.
type Body struct {
	Task    string            `json:"task"`
	RunID   *int64            `json:"run_id"`
	Date    *string           `json:"date"`
	ItemID  *string           `json:"item_id"`
	JobID   *int64            `json:"job_id"`
	Attempt *int              `json:"attempt"`
	Params  map[string]string `json:"params"`
	Payload json.RawMessage   `json:"payload"`
	Fence   *int64            `json:"fence"`
}

// Body returns c ready to be encoded.
func (c Call) Body() Body {
	body := Body{
		Task:    c.Task,
		RunID:   orNull(c.RunID),
		Date:    orNull(c.Date),
		ItemID:  orNull(c.ItemID),
		JobID:   orNull(c.JobID),
		Attempt: orNull(c.Attempt),
		Params:  c.Params,
		Fence:   orNull(c.Fence),
	}
	if c.Params == nil {
		body.Params = map[string]string{}
	}
	if len(c.Payload) > 0 {
		body.Payload = c.Payload
	}
	return body
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

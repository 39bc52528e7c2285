package audit

import "time"

// Token is what a named token was given.
type Token struct {
	Can       string     `json:"can"`
	Only      string     `json:"only,omitempty"`
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
}

func (t Token) words() string {
	words := "can " + t.Can
	if t.Only != "" {
		words += "; only " + t.Only
	}
	if t.ExpiresAt != nil {
		words += "; until " + t.ExpiresAt.UTC().Format("2006-01-02 15:04 MST")
	}
	return words
}

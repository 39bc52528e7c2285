package alert

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/internal/event"
)

// teamsTextLimit keeps a body under Teams' 28 KB, although JSON may spend six bytes on one.
const teamsTextLimit = 4000

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string       `json:"contentType"`
	ContentURL  *string      `json:"contentUrl"`
	Content     adaptiveCard `json:"content"`
}

type adaptiveCard struct {
	Schema  string          `json:"$schema"`
	Type    string          `json:"type"`
	Version string          `json:"version"`
	Body    []richTextBlock `json:"body"`
	Actions []openURLAction `json:"actions,omitempty"`
}

// A richTextBlock, unlike a TextBlock, reads no Markdown.
type richTextBlock struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines"`
}

type textRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
	Color  string `json:"color,omitempty"`
}

type openURLAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

var (
	teamsColors = map[event.Tone]string{event.Good: "good", event.Warning: "warning", event.Bad: "attention"}
	// A card would read <at> as a mention, and {{DATE(…)}} as a function.
	inertInCard = strings.NewReplacer("<", "＜", "{{", "{\u200b{\u200b")
)

func teamsBody(m message) ([]byte, error) {
	title := textRun{Type: "TextRun", Text: m.title(), Weight: "bolder", Color: teamsColors[m.Kind.Traits().Tone]}
	text := textRun{Type: "TextRun", Text: clip(inertInCard.Replace(m.line()), teamsTextLimit)}
	card := adaptiveCard{Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2"}
	for _, run := range []textRun{title, text} {
		card.Body = append(card.Body, richTextBlock{Type: "RichTextBlock", Inlines: []textRun{run}})
	}
	if m.URL != "" {
		card.Actions = []openURLAction{{Type: "Action.OpenUrl", Title: "Open in Belfry", URL: m.URL}}
	}
	attachment := teamsAttachment{ContentType: "application/vnd.microsoft.card.adaptive", Content: card}
	return json.Marshal(teamsMessage{Type: "message", Attachments: []teamsAttachment{attachment}})
}

var teamsFailure = regexp.MustCompile(`Microsoft Teams endpoint returned HTTP error (\d{3})`)

// checkTeamsAnswer finds the failure that a connector reports in the body of a 2xx.
func checkTeamsAnswer(answer []byte) error {
	if found := teamsFailure.FindSubmatch(answer); found != nil {
		return fmt.Errorf("the connector got HTTP %s from Teams", found[1])
	}
	return nil
}

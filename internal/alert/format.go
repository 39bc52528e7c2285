package alert

import (
	"encoding/json"
	"net/url"
	"strings"
)

// Format is the shape of a webhook's body.
type Format string

// The formats. Slack is the default, and is also the one for Mattermost and for programs.
const (
	Slack   Format = "slack"
	Discord Format = "discord"
	Teams   Format = "teams"
)

// Formats lists every format.
var Formats = []Format{Slack, Discord, Teams}

// The chats share no escape, so the text goes into a code span and
// loses what could end the span, or start a mention or a link inside it.
var inert = strings.NewReplacer("`", "'", "<", "＜", "@", "@\u200b")

func slackBody(m message) ([]byte, error) {
	return json.Marshal(struct {
		message
		Text string `json:"text"`
	}{m, strings.TrimSpace(m.title() + ": `" + inert.Replace(m.line()) + "`\n" + m.URL)})
}

const (
	// discordLimit is in characters, of which a text never has more than bytes.
	discordLimit = 2000
	// suppressEmbeds is the flag that keeps Discord from fetching a link for a preview.
	suppressEmbeds = 1 << 2
)

func discordBody(m message) ([]byte, error) {
	type mentions struct {
		Parse []string `json:"parse"`
	}
	head := "**" + m.title() + "**: `"
	tail := "`\n" + m.URL
	text := clip(inert.Replace(m.line()), discordLimit-len(head)-len(tail))
	return json.Marshal(struct {
		Content         string   `json:"content"`
		AllowedMentions mentions `json:"allowed_mentions"`
		Flags           int      `json:"flags"`
	}{strings.TrimSpace(head + text + tail), mentions{Parse: []string{}}, suppressEmbeds})
}

// withDiscordWait asks for an answer once the message is saved. Without it, Discord reports no error for one that is not.
func withDiscordWait(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	query := u.Query()
	query.Set("wait", "true")
	u.RawQuery = query.Encode()
	return u.String()
}

// clip shortens text to at most limit bytes.
func clip(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(limit-len(mark), 0)], "") + mark
}

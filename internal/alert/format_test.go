package alert

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/event"
)

var markedUp = message{
	Kind: event.KindTaskFailed, URL: "https://ops.example.com/runs/7",
	Message: "`@everyone <at>Ann</at>\n[pay](https://example.com) {{{DATE(2026-01-01T00:00:00Z)}}",
}

// receive returns what a server got that answers with status and answer.
func receive(t *testing.T, format Format, m message, status int, answer string) (query, body string, err error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		query = r.URL.RawQuery
		body = string(sent)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	err = postWebhook(t.Context(), server.URL+"/hook?thread_id=5&a=%2Fb", format, m)
	server.Close()
	return query, body, err
}

func sameJSON(t *testing.T, want, got string) {
	t.Helper()
	var wanted, sent any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	_ = json.Unmarshal([]byte(got), &sent) // the comparison shows it
	if diff := cmp.Diff(wanted, sent); diff != "" {
		t.Errorf("the body (-want +got):\n%s", diff)
	}
}

func TestDiscordGetsTextThatMentionsNobody(t *testing.T) {
	query, body, err := receive(t, Discord, markedUp, http.StatusOK, `{"id":"1"}`)
	if err != nil || query != "a=%2Fb&thread_id=5&wait=true" {
		t.Errorf("the query is %s, and the error %v", query, err)
	}
	const span = "`" + `'@\u200beveryone ＜at>Ann＜/at> [pay](https://example.com) {{{DATE(2026-01-01T00:00:00Z)}}` + "`"
	sameJSON(t, `{
		"content": "**Task failed**: `+span+`\nhttps://ops.example.com/runs/7",
		"allowed_mentions": {"parse": []}, "flags": 4
	}`, body)
}

func TestTeamsGetsACardThatReadsNoMarkup(t *testing.T) {
	query, body, err := receive(t, Teams, markedUp, http.StatusAccepted, "")
	if err != nil || query != "thread_id=5&a=%2Fb" {
		t.Errorf("the query is %s, and the error %v", query, err)
	}
	const text = "`" + `@everyone ＜at>Ann＜/at> [pay](https://example.com) {\u200b{\u200b{DATE(2026-01-01T00:00:00Z)}}`
	sameJSON(t, `{"type": "message", "attachments": [{
		"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null,
		"content": {
			"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2",
			"body": [
				{"type": "RichTextBlock", "inlines": [
					{"type": "TextRun", "text": "Task failed", "weight": "bolder", "color": "attention"}
				]},
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "`+text+`"}]}
			],
			"actions": [{"type": "Action.OpenUrl", "title": "Open in Belfry", "url": "https://ops.example.com/runs/7"}]
		}
	}]}`, body)
}

func TestAFailureInsideATeamsSuccessIsAFailure(t *testing.T) {
	const answer = "Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error 429 with ContextId secret"
	_, _, err := receive(t, Teams, markedUp, http.StatusOK, answer)
	if err == nil || err.Error() != "the connector got HTTP 429 from Teams" {
		t.Errorf("got %v", err)
	}
}

func TestLongTextIsCutToEachChatsLimit(t *testing.T) {
	for _, sign := range []string{"x", "&", "@", "ž", "😀"} {
		m := markedUp
		m.Message = strings.Repeat(sign, 30_000)
		_, body, _ := receive(t, Discord, m, http.StatusNoContent, "")
		var sent struct{ Content string }
		err := json.Unmarshal([]byte(body), &sent)
		isWhole := strings.HasSuffix(sent.Content, "…`\n"+m.URL) && !strings.Contains(sent.Content, "\ufffd")
		if err != nil || !isWhole || len(utf16.Encode([]rune(sent.Content))) > 2000 {
			t.Errorf("Discord got %q", sent.Content)
		}
		if _, body, _ = receive(t, Teams, m, http.StatusAccepted, ""); len(body) > 28_000 || !strings.Contains(body, "…") {
			t.Errorf("Teams got %d bytes for %s", len(body), sign)
		}
	}
}

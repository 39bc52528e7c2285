package alert

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Slack and Mattermost share no escape, so the text goes into a code span and
// loses what could end the span, or start a mention or a link inside it.
var inert = strings.NewReplacer("`", "'", "<", "＜", "@", "@\u200b")

func postWebhook(ctx context.Context, address string, m message) error {
	body, err := json.Marshal(struct {
		message
		Text string `json:"text"`
	}{m, strings.TrimSpace(m.title() + ": `" + inert.Replace(m.line()) + "`\n" + m.URL)})
	if err != nil {
		return err
	}
	return call(ctx, http.MethodPost, address, body)
}

// A redirect would turn a POST into a GET, and a login page into a success.
var client = &http.Client{
	Timeout:       sendTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// call wants a 2xx. Its errors have only the URL's host, and nothing of the
// answer's body, which may repeat the URL.
func call(ctx context.Context, method, address string, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL is not valid")
	}
	req.Header.Set("User-Agent", "Belfry")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := client.Do(req)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return fmt.Errorf("call %s: %w", req.URL.Host, explainTLS(err))
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode/100 == 2 {
		return nil
	}
	err = fmt.Errorf("%s answered HTTP %d %s", req.URL.Host, resp.StatusCode, http.StatusText(resp.StatusCode))
	if resp.StatusCode == http.StatusGone || resp.StatusCode == http.StatusUnprocessableEntity {
		return refusal{err}
	}
	return err
}

// explainTLS says how to trust a private certificate authority, if that is what an error lacks.
func explainTLS(err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w; set SSL_CERT_FILE in Belfry's own environment, since env_file does not reach TLS", err)
	}
	return err
}

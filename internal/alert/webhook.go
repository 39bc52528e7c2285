package alert

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// maxAnswer is how much of an answer's body is read.
const maxAnswer = 4 << 10

func postWebhook(ctx context.Context, address string, format Format, m message) error {
	encode := slackBody
	switch format {
	case Discord:
		encode = discordBody
		address = withDiscordWait(address)
	case Teams:
		encode = teamsBody
	case Slack:
	}
	body, err := encode(m)
	if err != nil {
		return err
	}
	answer, err := call(ctx, http.MethodPost, address, body)
	if err == nil && format == Teams {
		return checkTeamsAnswer(answer)
	}
	return err
}

// A redirect would turn a POST into a GET, and a login page into a success.
var client = &http.Client{
	Timeout:       sendTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// call wants a 2xx. Its errors have only the URL's host, and nothing of the
// answer's body, which may repeat the URL.
func call(ctx context.Context, method, address string, body []byte) (answer []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the URL is not valid")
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
		return nil, fmt.Errorf("call %s: %w", req.URL.Host, explainTLS(err))
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode/100 == 2 {
		// The alert has arrived, so a body that breaks off is no reason to send it again.
		answer, _ = io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
		return answer, nil
	}
	err = fmt.Errorf("%s answered HTTP %d %s", req.URL.Host, resp.StatusCode, http.StatusText(resp.StatusCode))
	if resp.StatusCode == http.StatusGone || resp.StatusCode == http.StatusUnprocessableEntity {
		return nil, refusal{err}
	}
	return nil, err
}

// explainTLS says how to trust a private certificate authority, if that is what an error lacks.
func explainTLS(err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w; set SSL_CERT_FILE in Belfry's own environment, since env_file does not reach TLS", err)
	}
	return err
}

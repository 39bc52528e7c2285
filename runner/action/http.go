package action

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/redact"
)

const (
	codeRequest    = "request"
	codeConnection = "connection"
	maxRetryAfter  = 24 * time.Hour
)

// HTTP calls a URL with the input as a JSON body.
type HTTP struct {
	// URL may hold {item_id}, {job_id}, {date} and the names of params, in its
	// path and its query.
	URL     string
	Method  string // POST by default; GET and HEAD send no body
	Headers map[string]string
}

// net/http silently sends a request again when a reused connection closes
// before the answer, which would run the handler twice. A request whose body
// cannot be rewound is spared that; one with no body needs a new connection.
var (
	reusing = newTransport(true)
	oneShot = newTransport(false)
)

func newTransport(keepAlive bool) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
		ForceAttemptHTTP2:   true,
		DisableKeepAlives:   !keepAlive,
		MaxIdleConnsPerHost: 100,
		IdleConnTimeout:     time.Second, // before the server hangs up, perhaps just as we send
	}
}

// Do makes one request and follows no redirect. When ctx ends it hangs up,
// which need not stop the remote handler.
func (h HTTP) Do(ctx context.Context, in Input) Outcome {
	out := h.call(ctx, in)
	if out.Message != "" {
		var secrets redact.Secrets
		secrets.Add(h.Secrets()...)
		out.Message = secrets.Scrub(out.Message)
	}
	return out
}

func (h HTTP) call(ctx context.Context, in Input) Outcome {
	req, err := h.request(ctx, in)
	if err != nil {
		return failure(codeRequest, err.Error())
	}
	transport := reusing
	if req.Body == nil {
		transport = oneShot
	}
	resp, err := transport.RoundTrip(req)
	if errors.Is(err, io.EOF) {
		err = errors.New("the connection closed before an answer came")
	}
	if err != nil {
		return failure(codeConnection, fmt.Sprintf("call %s: %v", req.URL.Host, err))
	}
	defer func() { _ = resp.Body.Close() }()

	output := &sharedWriter{to: in.output()}
	head, err := io.ReadAll(io.TeeReader(io.LimitReader(resp.Body, maxResult), output))
	var rest int64
	if err == nil {
		rest, err = io.Copy(output, resp.Body)
	}

	out := answered(resp)
	switch {
	case resp.StatusCode/100 == 3: // the message must name the target, whatever the body says
	case err != nil && out.Status == OK:
		out = failure(codeConnection, fmt.Sprintf("read the answer of %s: %v", req.URL.Host, err))
	case rest > 0:
		out = out.withOversizedResult(head, "", output)
	default:
		out = out.withResult(head, "")
	}
	if out.Status == Failed {
		out.RetryAfter = retryAfter(resp.Header)
	}
	return out
}

func (h HTTP) method() string { return cmp.Or(strings.ToUpper(h.Method), http.MethodPost) }

func (h HTTP) request(ctx context.Context, in Input) (*http.Request, error) {
	target, err := expandURL(h.URL, in.urlValue)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, h.method(), "", nil)
	if err != nil {
		return nil, fmt.Errorf("%q is not an HTTP method", h.Method)
	}
	req.URL = target
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		body, err := requestBody(in)
		if err != nil {
			return nil, fmt.Errorf("encode the payload: %w", err)
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
		req.ContentLength = int64(len(body))
		req.Header.Set("Content-Type", "application/json")
	}
	req.Header.Set("Accept", "application/json, */*;q=0.5")
	req.Header.Set("User-Agent", "Belfry")
	if in.IdempotencyKey != "" {
		// Escaped, because a header can carry neither a newline nor a space at its end.
		req.Header.Set("Idempotency-Key", escape(in.IdempotencyKey, ":/"))
	}
	if user := target.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	for name, value := range h.Headers {
		req.Header.Set(name, strings.TrimSpace(value))
	}
	req.Host = req.Header.Get("Host")
	return req, nil
}

// requestBody has every field every time, as null where it does not apply.
func requestBody(in Input) ([]byte, error) {
	if in.Params == nil {
		in.Params = map[string]string{}
	}
	if len(in.Payload) == 0 {
		in.Payload = nil
	}
	return json.Marshal(struct {
		Task    string            `json:"task"`
		RunID   *int64            `json:"run_id"`
		Date    *string           `json:"date"`
		ItemID  *string           `json:"item_id"`
		JobID   *int64            `json:"job_id"`
		Attempt *int              `json:"attempt"`
		Params  map[string]string `json:"params"`
		Payload json.RawMessage   `json:"payload"`
	}{
		in.Task, orNull(in.RunID), orNull(in.Date), orNull(in.ItemID),
		orNull(in.JobID), orNull(in.Attempt), in.Params, in.Payload,
	})
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func answered(resp *http.Response) Outcome {
	code := resp.StatusCode
	if code/100 == 2 {
		return Outcome{Status: OK}
	}
	out := failure("http_"+strconv.Itoa(code), strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))))
	out.Permanent = code == http.StatusGone || code == http.StatusUnprocessableEntity
	if target, err := resp.Location(); err == nil && code/100 == 3 {
		// A login page's query tends to repeat our URL, token and all.
		target.User = nil
		target.RawQuery = ""
		target.Fragment = ""
		out.Message += ": redirected to " + target.String()
	}
	return out
}

// retryAfter measures a date by the server's own clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(then.Sub(now), 0), maxRetryAfter)
}

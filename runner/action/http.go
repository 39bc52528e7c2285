package action

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/callbody"
	"github.com/belfry-cron/belfry/internal/judge"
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
	Body    Body

	// A success is an error if any part of OKIf does not match, or any part of ErrorIf does.
	OKIf, ErrorIf *Condition
}

// Body says what the body of a request holds.
type Body string

// The kinds of Body.
const (
	// InputBody is an object with the whole input, and the default.
	InputBody Body = "input"
	// PayloadBody is the payload alone, which does not change with the attempt.
	PayloadBody Body = "payload"
)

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
	j, err := newJudge(in.output(), h.OKIf, h.ErrorIf)
	if err != nil {
		return failure(codeRequest, err.Error())
	}
	resp, err := send(transportFor(req), req)
	if errors.Is(err, io.EOF) {
		err = errors.New("the connection closed before an answer came")
	}
	if err != nil {
		return failure(codeConnection, fmt.Sprintf("call %s: %v", req.URL.Host, err))
	}
	defer func() { _ = resp.Body.Close() }()

	_, err = io.CopyBuffer(j.Body(), resp.Body, make([]byte, bufferSize(resp)))
	verdict := answered(resp)
	switch {
	case resp.StatusCode/100 == 3: // the message must name the target, whatever the body says
	case err != nil && verdict.Status == judge.OK:
		verdict = judge.Failure(codeConnection, fmt.Sprintf("read the answer of %s: %v", req.URL.Host, err))
	default:
		verdict = j.HTTP(verdict)
	}
	out := outcomeOf(verdict)
	if out.Status == Failed {
		out.RetryAfter = retryAfter(resp.Header)
	}
	return out
}

// bufferSize spares the usual short answer a large buffer.
func bufferSize(resp *http.Response) int64 {
	if resp.ContentLength < 0 {
		return 4 << 10
	}
	return min(resp.ContentLength, 32<<10) + 1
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
		body, err := h.body(in)
		if err != nil {
			return nil, fmt.Errorf("encode the payload: %w", err)
		}
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
		req.ContentLength = int64(len(body))
		req.Header.Set("Content-Type", "application/json")
	}
	req.Header.Set("Accept", "application/json, */*;q=0.5")
	req.Header.Set("User-Agent", "Belfry")
	if in.IdempotencyKey != "" {
		// Escaped, because a header can carry neither a newline nor a space at its end.
		req.Header.Set("Idempotency-Key", escape(in.IdempotencyKey, ":/"))
	}
	if in.Fence != 0 {
		req.Header.Set("Belfry-Fence", idText(in.Fence))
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

func (h HTTP) body(in Input) ([]byte, error) {
	body := callbody.Call{
		Task: in.Task, RunID: in.RunID, JobID: in.JobID, Date: in.Date, ItemID: in.ItemID,
		Attempt: in.Attempt, Fence: in.Fence, Params: in.Params, Payload: in.Payload,
	}.Body()
	if h.Body == PayloadBody {
		return json.Marshal(body.Payload)
	}
	return json.Marshal(body)
}

func answered(resp *http.Response) judge.Verdict {
	code := resp.StatusCode
	if code/100 == 2 {
		return judge.Verdict{Status: judge.OK}
	}
	v := judge.Failure("http_"+strconv.Itoa(code), strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))))
	v.Permanent = code == http.StatusGone || code == http.StatusUnprocessableEntity
	if target, err := resp.Location(); err == nil && code/100 == 3 {
		// A login page's query tends to repeat our URL, token and all.
		target.User = nil
		target.RawQuery = ""
		target.Fragment = ""
		v.Message += ": redirected to " + target.String()
	}
	return v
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

package action_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestHTTPOutcomes(t *testing.T) {
	later := func(d time.Duration) action.Outcome {
		return action.Outcome{Status: action.Failed, Code: "http_429", Message: "HTTP 429 Too Many Requests", RetryAfter: d}
	}
	for _, c := range []struct {
		status       int
		header, body string
		want         action.Outcome
	}{
		{204, "", "", ok},
		{200, "", "<p>done</p>", ok},
		{200, "", "\uFEFF{\n \"n\": 1\n}\n", withResult(ok, `{"n":1}`)},
		{200, "", `{"status":"error"}`, withResult(failed("error", `the result's status is "error"`), `{"status":"error"}`)},
		{200, "", `{"status":"error","message":"big","x":"` + strings.Repeat("x", 2<<20) + `"}`, failed("error", "big")},
		{500, "", `{"status":"ok"}`, withResult(failed("http_500", "HTTP 500 Internal Server Error"), `{"status":"ok"}`)},
		{410, "", "", permanent("http_410", "HTTP 410 Gone")},
		{422, "", `{"message":"no zip"}`, withResult(permanent("http_422", "no zip"), `{"message":"no zip"}`)},
		{302, "Location: https://shop.invalid/login?next=token", "",
			failed("http_302", "HTTP 302 Found: redirected to https://shop.invalid/login")},
		{429, "Retry-After: 120", "", later(2 * time.Minute)},
		{429, "Retry-After: Sun, 01 Mar 2026 10:05:00 GMT", "", later(5 * time.Minute)},
		{429, "Retry-After: 99999999999999999999", "", later(24 * time.Hour)},
		{429, "Retry-After: -5", "", later(0)},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", "Sun, 01 Mar 2026 10:00:00 GMT")
			if name, value, found := strings.Cut(c.header, ": "); found {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		got, _ := run(t, action.HTTP{URL: url}, action.Input{})
		wantOutcome(t, fmt.Sprintf("%d %s %.40s", c.status, c.header, c.body), got, c.want)
	}
}

func TestTheRequestCarriesTheInput(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		fmt.Fprintln(w, r.Method, r.Host, r.RequestURI, user, password, r.Header.Get("Idempotency-Key"), string(body))
	})
	a := action.HTTP{
		URL:     strings.Replace(url, "//", "//app:p%2Fw@", 1) + "/{job_id}/{date}?d={days}",
		Headers: map[string]string{"host": "shop.test"},
	}
	in := action.Input{
		Task: "sync", JobID: 9, Date: "2026-03-01", Attempt: 2, Params: map[string]string{"days": "30"},
		Payload: []byte(`{"n":9007199254740993}`), IdempotencyKey: "job:á ",
	}
	const head = " shop.test /9/2026-03-01?d=30 app p/w job:%C3%A1%20 "
	for method, want := range map[string]string{
		"get": "GET" + head + "\n",
		"": "POST" + head + `{"task":"sync","run_id":null,"date":"2026-03-01","item_id":null,"job_id":9,"attempt":2,` +
			`"params":{"days":"30"},"payload":{"n":9007199254740993},"fence":null}` + "\n",
	} {
		a.Method = method
		if _, got := run(t, a, in); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestValuesStayTextInTheURL(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/é/orders/{id}/expire", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.PathValue("id"), "|", r.URL.Query().Get("id"), "|", r.URL.Query().Get("note"))
	})
	a := action.HTTP{URL: serve(t, mux.ServeHTTP) + "/é/orders/{item_id}/expire?id={item_id}&note=a b"}
	for _, id := range []string{"1; rm x", "../x", "..", ".", "<script>", "=1+1", "a&note=b#?", "%2F", "a ", "á", "{date}"} {
		if out, got := run(t, a, action.Input{ItemID: id}); got != id+"|"+id+"|a b" {
			t.Errorf("%q arrived as %q: %+v", id, got, out)
		}
	}
	got, _ := run(t, a, action.Input{})
	wantOutcome(t, "no item", got, failed("request", "{item_id} in the URL's path has no value"))
}

func TestARequestIsNeverSentTwice(t *testing.T) {
	for _, method := range []string{"POST", "GET"} {
		var calls atomic.Int32
		a := action.HTTP{Method: method, URL: serve(t, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if calls.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})}
		run(t, a, action.Input{IdempotencyKey: "1"})
		if got, _ := run(t, a, action.Input{IdempotencyKey: "2"}); got.Code != "connection" || calls.Load() != 2 {
			t.Errorf("%s: %d calls, %+v", method, calls.Load(), got)
		}
	}
}

func TestAnAnswerThatNeverEndsTimesOut(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	got := action.Run(t.Context(), action.HTTP{URL: url}, action.Input{}, 50*time.Millisecond)
	wantOutcome(t, "no end", got, failed("timeout", "timed out after 50ms"))
}

func TestHTTPSecretsStayOutOfSight(t *testing.T) {
	host := strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprintf(w, `{"status":"error","message":"disk full at %s for %s"}`, r.RequestURI, r.Header.Get("Authorization")[7:])
	}), "http://")
	a := action.HTTP{
		URL:     "http://app:hunter22@" + host + "/hook/T0a1b2c3d4e5f6g7h8/{item_id}?token=t%2Bken&mode=full&d={date}",
		Headers: map[string]string{"Authorization": "Bearer sesame", "Content-Type": "application/json"},
	}
	in := action.Input{ItemID: "7", Date: "2026-03-01"}

	secrets := []string{"Bearer sesame", "T0a1b2c3d4e5f6g7h8", "YXBwOmh1bnRlcjIy", "hunter22", "sesame", "t%2Bken", "t+ken"}
	if got := a.Secrets(); !slices.Equal(got, secrets) {
		t.Errorf("secrets: %q", got)
	}
	if got := a.Placeholders(); !slices.Equal(got, []string{"item_id", "date"}) {
		t.Errorf("placeholders: %q", got)
	}
	if got := a.String(); got != "POST http://"+host+"/hook/[redacted]/{item_id}?token=[redacted]&mode=[redacted]&d={date}" {
		t.Errorf("shown as %s", got)
	}
	got, _ := run(t, a, in)
	if got.Message != "disk full at /hook/[redacted]/7?token=[redacted]&mode=full&d=2026-03-01 for [redacted]" {
		t.Errorf("an echo: %s", got.Message)
	}
	a.Method = "PUT"
	got, _ = run(t, a, in)
	wantOutcome(t, "a hang-up", got, failed("connection", "call "+host+": the connection closed before an answer came"))
}

func TestValidate(t *testing.T) {
	const url = "https://shop.invalid/{item_id}?a={days}"
	if err := (action.HTTP{URL: url}).Validate(); err != nil {
		t.Error(err)
	}
	for want, a := range map[string]action.HTTP{
		"not an HTTP URL":    {URL: "shop.invalid/?token=hunter22"},
		"in a password":      {URL: "https://app:hunter22/x@shop.invalid/"},
		"not in its host":    {URL: "https://{item_id}.invalid/"},
		"not an HTTP method": {URL: url, Method: "PO ST"},
		"header's name":      {URL: url, Headers: map[string]string{"Token: hunter22": ""}},
		"line break":         {URL: url, Headers: map[string]string{"Token": "hunter22\nx"}},
	} {
		if shown := fmt.Sprint(a.Validate(), a); !strings.Contains(shown, want) || strings.Contains(shown, "hunter22") {
			t.Errorf("got %q, want %q and no secret", shown, want)
		}
	}
}

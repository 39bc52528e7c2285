package action

import (
	"net"
	"net/http"
	"strings"
	"time"
)

// A request is sent again only if the server is known not to have taken it: it
// had closed the connection before a byte was written, or said so in HTTP/2.
//
// net/http goes further with a request that it takes for idempotent, and sends
// it again when a reused connection closes before the answer, which would run
// the handler twice. So a GET or a HEAD gets a new connection, and see hideIdempotency.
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

func transportFor(req *http.Request) *http.Transport {
	switch req.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return oneShot
	}
	return reusing
}

// closedIdle is the text of the error, which net/http does not export, for a
// connection that the server closed before the request was written to it.
const closedIdle = "http: server closed idle connection"

// send returns the answer to req, whose body must have GetBody.
func send(transport *http.Transport, req *http.Request) (*http.Response, error) {
	const maxSends = 3
	hideIdempotency(req.Header)
	for sends := 1; ; sends++ {
		resp, err := transport.RoundTrip(req)
		if err == nil || err.Error() != closedIdle || sends == maxSends {
			return resp, err
		}
		req = req.Clone(req.Context())
		if req.Body != nil {
			req.Body, _ = req.GetBody() // it is in memory
		}
	}
}

// hideIdempotency writes in lower case the names by which net/http takes a
// request for idempotent. To a server they are the same headers.
func hideIdempotency(header http.Header) {
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := header[name]; ok {
			delete(header, name)
			header[strings.ToLower(name)] = values
		}
	}
}

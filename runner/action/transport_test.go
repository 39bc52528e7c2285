package action

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// echoServer answers with the request's body, and counts the requests that it takes.
func echoServer(t *testing.T, taken *atomic.Int32) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		taken.Add(1)
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server
}

func wantEcho(ctx context.Context, t *testing.T, transport *http.Transport, url string) {
	t.Helper()
	req, err := HTTP{URL: url, Body: PayloadBody}.request(ctx, Input{IdempotencyKey: "k", Payload: []byte("7")})
	if err != nil {
		t.Fatal(err)
	}
	resp, err := send(transport, req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); string(body) != "7" {
		t.Errorf("the server got %q", body)
	}
}

// goAway reads a whole request, and then says that it has taken none.
func goAway(_ *http.Server, conn *tls.Conn, _ http.Handler) {
	_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
	framer := http2.NewFramer(conn, conn)
	_ = framer.WriteSettings()
	for {
		frame, err := framer.ReadFrame()
		if err != nil {
			return
		}
		if data, ok := frame.(*http2.DataFrame); ok && data.StreamEnded() {
			_ = framer.WriteGoAway(0, http2.ErrCodeNo, nil)
		}
	}
}

func TestARequestThatGOAWAYTurnsDownIsSentAgain(t *testing.T) {
	var taken, connections atomic.Int32
	server := echoServer(t, &taken)
	server.EnableHTTP2 = true
	server.StartTLS()
	leaving := echoServer(t, &taken)
	leaving.EnableHTTP2 = true
	leaving.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": goAway}
	leaving.StartTLS()
	transport := newTransport(true)
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if connections.Add(1) == 1 {
			address = leaving.Listener.Addr().String()
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	defer transport.CloseIdleConnections()

	wantEcho(t.Context(), t, transport, server.URL)

	if taken.Load() != 1 || connections.Load() != 2 {
		t.Errorf("%d requests on %d connections, want 1 on 2", taken.Load(), connections.Load())
	}
}

func TestARequestForAConnectionThatWasClosedWhileIdleIsSentAgain(t *testing.T) {
	var taken, hangUps atomic.Int32
	server := echoServer(t, &taken)
	server.Start()
	transport := newTransport(true)
	transport.IdleConnTimeout = 0
	defer transport.CloseIdleConnections()
	wantEcho(t.Context(), t, transport, server.URL)

	// The server hangs up just after the connection is picked.
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if got.Reused {
			hangUps.Add(1)
			server.CloseClientConnections()
			dbtest.Eventually(t, "the client to notice", func() bool { return got.Conn.SetDeadline(time.Time{}) != nil })
		}
	}})
	wantEcho(ctx, t, transport, server.URL)

	if taken.Load() != 2 || hangUps.Load() != 1 {
		t.Errorf("%d requests and %d hang-ups, want 2 and 1", taken.Load(), hangUps.Load())
	}
}

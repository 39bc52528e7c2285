package dbtest

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Proxy is a link to a MySQL server that a test can cut. To whoever connects
// through it the database is then down, while other tests go on using the server.
type Proxy struct {
	address string

	mu   sync.Mutex
	link context.Context // ended while the link is cut
	cut  context.CancelFunc
}

// StartProxy listens on loopback and forwards to the server of a mysql://
// address until the test ends.
func StartProxy(t testing.TB, address string) *Proxy {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatalf("start a proxy: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("start a proxy: %v", err)
	}
	server := u.Host
	if u.Port() == "" {
		server += ":3306"
	}
	u.Host = listener.Addr().String()

	p := &Proxy{address: u.String()}
	p.Restore()

	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.forward(client, server) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		p.Cut()
		running.Wait()
	})
	return p
}

// Address is the address given to StartProxy, leading through the proxy.
func (p *Proxy) Address() string { return p.address }

// Cut closes every connection, and each new one as it arrives, until Restore.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// Restore lets new connections through again.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.link == nil || p.link.Err() != nil {
		p.link, p.cut = context.WithCancel(context.Background())
	}
}

func (p *Proxy) forward(client net.Conn, address string) {
	defer client.Close()
	p.mu.Lock()
	link := p.link
	p.mu.Unlock()

	server, err := new(net.Dialer).DialContext(link, "tcp", address)
	if err != nil {
		return
	}
	hangUp := func() {
		client.Close()
		server.Close()
	}
	defer context.AfterFunc(link, hangUp)()

	pipe := func(to, from net.Conn) {
		// An error is one more way for a connection to end.
		_, _ = io.Copy(linkWriter{link, to}, from)
		hangUp()
	}
	var answers sync.WaitGroup
	answers.Go(func() { pipe(client, server) })
	pipe(server, client)
	answers.Wait()
}

// linkWriter keeps bytes sent after Cut from slipping through before their
// connection has been closed.
type linkWriter struct {
	link context.Context
	to   io.Writer
}

func (w linkWriter) Write(b []byte) (int, error) {
	if err := w.link.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(b)
}

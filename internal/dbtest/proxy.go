package dbtest

import (
	"context"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"
)

// Proxy is a link to a MySQL server that a test can cut, hold or slow down.
// Only those who connect through it notice, so other tests go on using the server.
type Proxy struct {
	address string

	mu     sync.Mutex
	server string          // where new connections go
	link   context.Context // ended while the link is cut
	cut    context.CancelFunc
	held   chan struct{} // closed by Restore; nil unless the link is held
	delay  time.Duration
}

// StartProxy listens on loopback and forwards to the server of a mysql://
// address until the test ends.
func StartProxy(t testing.TB, address string) *Proxy {
	t.Helper()
	u, server := serverOf(t, address)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("start a proxy: %v", err)
	}
	u.Host = listener.Addr().String()

	p := &Proxy{address: u.String(), server: server}
	p.Restore()

	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.forward(client) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		p.Cut()
		running.Wait()
	})
	return p
}

// serverOf parses a mysql:// address, and returns its host and port too.
func serverOf(t testing.TB, address string) (*url.URL, string) {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatalf("the address behind a proxy: %v", err)
	}
	if u.Port() == "" {
		return u, u.Host + ":3306"
	}
	return u, u.Host
}

// Redirect sends new connections to the server of another address. Open ones
// stay where they are, as when a failover changes a DNS name.
func (p *Proxy) Redirect(t testing.TB, address string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	_, p.server = serverOf(t, address)
}

// Address is the address given to StartProxy, leading through the proxy.
func (p *Proxy) Address() string { return p.address }

// Cut closes every connection, and each new one as it arrives, until Restore.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// Hold lets nothing through until Restore, not even a hang-up, and tells
// neither side: a network that drops its packets. No byte is lost.
func (p *Proxy) Hold() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held == nil {
		p.held = make(chan struct{})
	}
}

// Slow delays whatever is sent, in each direction, until Restore.
func (p *Proxy) Slow(delay time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = delay
}

// Restore undoes Cut, Hold and Slow.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held != nil {
		close(p.held)
	}
	p.held = nil
	p.delay = 0
	if p.link == nil || p.link.Err() != nil {
		p.link, p.cut = context.WithCancel(context.Background())
	}
}

func (p *Proxy) forward(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	link := p.link
	address := p.server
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

	var answers sync.WaitGroup
	answers.Go(func() {
		p.copyStream(link, client, server)
		hangUp()
	})
	p.copyStream(link, server, client)
	hangUp()
	answers.Wait()
}

// copyStream copies until a side hangs up or the link is cut.
func (p *Proxy) copyStream(link context.Context, to, from net.Conn) {
	buffer := make([]byte, 16<<10)
	for {
		n, readErr := from.Read(buffer)
		if !p.waitUntilOpen(link) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}

// waitUntilOpen reports false once the link is cut, so that no byte slips
// through before its connection has been closed.
func (p *Proxy) waitUntilOpen(link context.Context) bool {
	p.mu.Lock()
	held := p.held
	delay := p.delay
	p.mu.Unlock()
	if held != nil {
		select {
		case <-held:
		case <-link.Done():
		}
	}
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-link.Done():
		}
	}
	return link.Err() == nil
}

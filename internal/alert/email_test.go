package alert_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/job"
)

// mailServer accepts everything, but for the commands that start with a key of replies.
type mailServer struct {
	t       *testing.T
	address string

	mu        sync.Mutex
	replies   map[string]string
	delivered []string
	sessions  int
}

func startMailServer(t *testing.T, host string, replies map[string]string) *mailServer {
	t.Helper()
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Fatal(err)
	}
	m := &mailServer{t: t, address: listener.Addr().String(), replies: replies}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			m.converse(textproto.NewConn(conn))
			conn.Close()
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return m
}

func (m *mailServer) converse(conn *textproto.Conn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sessions++
	var recipients []string
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		if reply = m.scriptedReply(line); reply != "" {
			continue
		}
		reply = "250 ok"
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "EHLO":
			reply = "250-hello\r\n250 AUTH PLAIN"
		case "AUTH":
			reply = "235 welcome"
		case "RCPT":
			recipients = append(recipients, strings.TrimSuffix(strings.TrimPrefix(rest, "TO:<"), "@example.com>"))
		case "DATA":
			_ = conn.PrintfLine("354 go on") // a failure shows at the next read
			if _, err := conn.ReadDotBytes(); err == nil {
				m.delivered = append(m.delivered, recipients...)
			}
		case "QUIT":
			reply = "221 bye"
		}
	}
}

func (m *mailServer) scriptedReply(line string) string {
	for start, reply := range m.replies {
		if strings.HasPrefix(line, start) {
			return reply
		}
	}
	return ""
}

func (m *mailServer) alerts() runner.Alerts {
	return runner.Alerts{Email: &runner.Email{
		SMTP: "smtp://belfry:mail-password@" + m.address + "?tls=off",
		From: "belfry@example.com",
		To:   []string{"ann@example.com", "Bob <bob@example.com>", "cy@example.com"},
	}}
}

func (m *mailServer) acceptEverything() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = nil
}

func (m *mailServer) want(sessions int, delivered ...string) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if diff := cmp.Diff(delivered, m.delivered); diff != "" || m.sessions != sessions {
		m.t.Errorf("%d sessions, want %d; recipients (-want +got):\n%s", m.sessions, sessions, diff)
	}
}

// wantFailureShown expects the newest notification, and a failed job, to tell of an error.
func (s *site) wantFailureShown(r *runner.Runner, text string) {
	s.t.Helper()
	newest, err := r.Bell.List(s.t.Context(), 0, 0, 1)
	s.must(err)
	if newest[0].Kind != bell.AlertFailed || !strings.Contains(newest[0].Text, text) {
		s.t.Errorf("the newest notification is %+v, want a failed alert with %q", newest[0], text)
	}
	failed, err := r.Jobs.List(s.t.Context(), job.Filter{Status: job.Failed}, 0, 10)
	s.must(err)
	if len(failed) != 1 || !strings.Contains(failed[0].LastError, text) {
		s.t.Errorf("the failed jobs are %+v, want one with %q", failed, text)
	}
}

func TestARefusedRecipientKeepsAnAlertFromNobodyElse(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		server := startMailServer(t, "127.0.0.1", map[string]string{"RCPT TO:<bob": "550 no such user"})
		r := s.open(server.alerts())
		s.notify(r, bell.TaskFailed, "a", "a")

		s.after(0, r)
		s.after(time.Hour, r)

		server.want(1, "ann", "cy")
		s.wantFailureShown(r, "2 of 3 recipients got it: <b***@example.com> 550")
	})
}

func TestOnlyADeferredRecipientIsTriedAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		server := startMailServer(t, "127.0.0.1", map[string]string{"RCPT TO:<bob": "450 greylisted"})
		r := s.open(server.alerts())
		s.notify(r, bell.TaskFailed, "a", "a")

		s.after(0, r)
		s.after(time.Minute, r)
		server.want(2, "ann", "cy")
		server.acceptEverything()
		s.after(time.Minute, r)
		s.after(time.Hour, r)

		server.want(3, "ann", "cy", "bob")
	})
}

func TestA5xxAtAnyStepIsNotTriedAgain(t *testing.T) {
	for _, step := range []string{"AUTH", "MAIL", "RCPT", "DATA"} {
		t.Run(step, func(t *testing.T) {
			eachSite(t, func(t *testing.T, s *site) {
				server := startMailServer(t, "127.0.0.1", map[string]string{step: "554 not from you"})
				r := s.open(server.alerts())
				s.notify(r, bell.TaskFailed, "a", "a")

				s.after(0, r)
				s.after(time.Hour, r)

				server.want(1)
				s.wantFailureShown(r, "not from you")
			})
		})
	}
}

func TestAWebhookThatIsGoneIsNotTriedAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		gone := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }
		hook := httptest.NewServer(http.HandlerFunc(gone))
		defer hook.Close()
		r := s.open(runner.Alerts{Webhook: hook.URL + "/" + hookSecret})
		s.notify(r, bell.TaskFailed, "a", "a")

		s.after(0, r)

		s.wantFailureShown(r, "HTTP 410")
	})
}

package e2e

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const (
	smtpPassword = "mail-password-for-the-tests"
	hookToken    = "h00kT0ken0123456789"
	// trickyError tries to be a header, an encoded word, a mention and a link.
	trickyError = `déjà =?utf-8?q?=0D=0ABcc:_x?= <!channel> [a](b)`
	alertSite   = `
base_url: http://ops.example.com
alerts:
  webhook: {url: "${HOOK}"}
  email: {smtp: "${SMTP}", from: belfry@example.com, to: [ops@example.com]}
tasks:
  payout: {command: 'cat error >&2; exit 3'}
`
)

// receivers are a webhook and an SMTP server, which hang up while they are down.
type receivers struct {
	down           atomic.Bool
	tls            *tls.Config
	posts, letters chan []byte
}

func (s *site) startReceivers(scheme string) *receivers {
	r := &receivers{posts: make(chan []byte, 10), letters: make(chan []byte, 10)}
	hook := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		if r.down.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(req.Body)
		r.posts <- body
	}))
	s.t.Cleanup(hook.Close)
	r.tls = &tls.Config{Certificates: hook.TLS.Certificates}
	s.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hook.Certificate().Raw})))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(s.t, err)
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if !r.down.Load() {
				r.converse(conn, scheme == "smtps")
			}
			conn.Close()
		}
	})
	s.t.Cleanup(func() { listener.Close(); serving.Wait() })

	s.setenv("SSL_CERT_FILE", s.path("ca.pem"))
	s.setenv("HOOK", hook.URL+"/hooks/"+hookToken)
	s.setenv("SMTP", scheme+"://belfry:"+smtpPassword+"@"+listener.Addr().String())
	s.write("error", trickyError)
	return r
}

// converse takes mail only after a login over TLS.
func (r *receivers) converse(conn net.Conn, secure bool) {
	if secure {
		conn = tls.Server(conn, r.tls)
	}
	text := textproto.NewConn(conn)
	known := false
	for answer := "220 ready"; text.PrintfLine("%s", answer) == nil; {
		line, err := text.ReadLine()
		switch verb, _, _ := strings.Cut(line, " "); {
		case err != nil:
			return
		case verb == "QUIT":
			answer = "221 bye"
		case verb == "EHLO":
			answer = "250-hello\r\n250-STARTTLS\r\n250 AUTH PLAIN"
		case verb == "STARTTLS":
			_ = text.PrintfLine("220 go on") // a failure shows at the next read
			text = textproto.NewConn(tls.Server(conn, r.tls))
			secure = true
			_, _ = text.ReadLine() // EHLO again
			answer = "250-hello\r\n250 AUTH PLAIN"
		case secure && line == "AUTH PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00belfry\x00"+smtpPassword)):
			answer = "235 welcome"
			known = true
		case !known:
			answer = "530 log in first"
		case strings.HasPrefix(line, "RCPT TO:<gone@"):
			answer = "550 no such user"
		case verb == "DATA":
			_ = text.PrintfLine("354 go on")
			letter, _ := text.ReadDotBytes()
			r.letters <- letter
			answer = "250 taken"
		default:
			answer = "250 ok"
		}
	}
}

func hasError(j job) bool { return j.LastError != "" }

// wantPayoutAlert expects one alert on each channel.
func (r *receivers) wantPayoutAlert(t *testing.T) {
	t.Helper()
	if len(r.posts) != 1 || len(r.letters) != 1 {
		t.Fatalf("%d posts and %d letters, want one of each", len(r.posts), len(r.letters))
	}
	const link = "http://ops.example.com/runs/1"
	var post struct{ Kind, Text, URL string }
	check(t, json.Unmarshal(<-r.posts, &post))
	wantSet(t, "the post", []string{post.Kind, post.URL, post.Text},
		"CRON_TASK_FAILED", link, "Task failed: `payout failed: déjà =?utf-8?q?=0D=0ABcc:_x?= ＜!channel> [a](b)`\n"+link)

	letter, err := mail.ReadMessage(bytes.NewReader(<-r.letters))
	check(t, err)
	subject, err := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
	check(t, err)
	wantSet(t, "the headers", []string{subject, letter.Header.Get("To"), letter.Header.Get("Bcc")},
		"[Belfry] payout failed: déjà = ?utf-8?q?=0D=0ABcc:_x?= <!channel> [a](b)", "<ops@example.com>", "")
	body, err := io.ReadAll(quotedprintable.NewReader(letter.Body))
	check(t, err)
	wantText(t, "the letter", string(body), trickyError, link)
}

func TestAlertsArriveOnceTheReceiversAreUp(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		r := s.startReceivers("smtp")
		r.down.Store(true)
		s.configure(alertSite + "workers: 0")
		n := s.serve()
		s.serve()

		s.belfry("run", "payout").want(t, 1)
		for _, channel := range []string{"webhook", "email"} {
			j := n.awaitJob("type=belfry.alert."+channel, "a failed attempt by "+channel, hasError)
			wantText(t, "the error", j.LastError, "127.0.0.1")
			seen := j.LastError + string(j.Payload) + n.log()
			if strings.Contains(seen, hookToken) || strings.Contains(seen, smtpPassword) {
				t.Errorf("a secret is in %s", seen)
			}
		}

		r.down.Store(false)
		dbtest.Eventually(t, "both alerts", func() bool { return len(list[job](n, "/jobs?status=completed")) == 2 })
		r.wantPayoutAlert(t)
	})
}

func TestATickSendsAlerts(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		r := s.startReceivers("smtps")
		s.configure(alertSite + "jobs:\n  mail: {command: 'exit 4', max_attempts: 1}")

		s.belfry("run", "payout").want(t, 1)
		s.belfry("tick", "--limit", "0").want(t, 0)
		r.wantPayoutAlert(t)

		s.enqueue("mail")
		s.belfry("tick").want(t, 0, `level=ERROR msg="job failed" type=mail`)
		if len(r.posts) != 1 {
			t.Fatalf("%d posts for the failed job", len(r.posts))
		}
		wantText(t, "the post", string(<-r.posts), "CRON_JOB_FAILED", "1 job of mail failed")
	})
}

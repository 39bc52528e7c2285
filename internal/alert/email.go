package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"
)

// smtpServer is what an SMTP URL says.
type smtpServer struct {
	host, user, password string
	port                 int
	implicitTLS, noTLS   bool
}

// CheckSMTP says what is wrong with an SMTP URL, without repeating it.
func CheckSMTP(address string) error {
	_, err := parseSMTP(address)
	return err
}

func parseSMTP(address string) (smtpServer, error) {
	u, err := url.Parse(address)
	if err != nil || !namesAServer(u) {
		return smtpServer{}, errors.New("write smtp://user:password@host:587 or smtps://user:password@host:465, " +
			"with any / ? # or % in the password percent-encoded")
	}
	s := smtpServer{host: u.Hostname(), user: u.User.Username(), implicitTLS: u.Scheme == "smtps", noTLS: u.RawQuery == "tls=off"}
	s.password, _ = u.User.Password()
	if u.RawQuery != "" && (!s.noTLS || s.implicitTLS) {
		return s, errors.New("the only option is ?tls=off, after smtp://")
	}
	port := "587"
	if s.implicitTLS {
		port = "465"
	}
	s.port, err = strconv.Atoi(cmp.Or(u.Port(), port))
	if err != nil || s.port < 1 || s.port > 65535 {
		return s, errors.New("the port is 1 to 65535")
	}
	return s, nil
}

func namesAServer(u *url.URL) bool {
	isSMTP := u.Scheme == "smtp" || u.Scheme == "smtps"
	return isSMTP && u.Hostname() != "" && strings.Trim(u.Path, "/") == "" && u.Fragment == ""
}

func (s smtpServer) client() (*mail.Client, error) {
	options := []mail.Option{mail.WithPort(s.port), mail.WithTimeout(sendTimeout)}
	switch {
	case s.implicitTLS:
		options = append(options, mail.WithSSL())
	case s.noTLS:
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	case s.user == "":
		options = append(options, mail.WithTLSPolicy(mail.TLSOpportunistic))
	default:
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if s.user != "" {
		options = append(options, mail.WithUsername(s.user), mail.WithPassword(s.password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return mail.NewClient(s.host, options...)
}

func (e Email) send(ctx context.Context, m message) error {
	email, err := e.compose(m)
	if err != nil {
		return err
	}
	server, err := parseSMTP(e.SMTP)
	if err != nil {
		return err
	}
	client, err := server.client()
	if err != nil {
		return err
	}
	if err := client.DialWithContext(ctx); err != nil {
		return fmt.Errorf("connect to %s: %w", client.ServerAddr(), err)
	}
	// An e-mail that was accepted must not be sent again because QUIT failed.
	defer func() { _ = client.Close() }()
	if err := client.Send(email); err != nil && !email.IsDelivered() {
		return fmt.Errorf("send through %s: %w", client.ServerAddr(), err)
	}
	return nil
}

func (e Email) compose(m message) (*mail.Msg, error) {
	email := mail.NewMsg(mail.WithNoDefaultUserAgent())
	// A mail reader would decode what follows "=?".
	email.Subject(fmt.Sprintf("[Belfry] %.150s", strings.ReplaceAll(m.line(), "=?", "= ?")))
	email.SetGenHeader("Auto-Submitted", "auto-generated")
	email.SetGenHeader("X-Belfry-Kind", string(m.Kind))
	email.SetBodyString(mail.TypeTextPlain, strings.TrimSpace(m.title()+"\n\n"+m.line()+"\n\n"+m.URL)+"\n")
	return email, errors.Join(email.From(e.From), email.To(e.To...))
}

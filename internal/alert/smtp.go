package alert

import (
	"cmp"
	"errors"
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
		login := mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
		if s.noTLS {
			login = mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlainNoEnc, mail.SMTPAuthLoginNoEnc)
		}
		options = append(options, mail.WithUsername(s.user), mail.WithPassword(s.password), login)
	}
	return mail.NewClient(s.host, options...)
}

package alert

import (
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/textproto"
	"slices"
	"strings"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

var errNoRecipients = refusal{errors.New("its recipients are no longer under email.to")}

// mailboxOf is the same for each way to write one recipient.
func mailboxOf(to string) string {
	if parsed, err := netmail.ParseAddress(to); err == nil {
		to = parsed.Address
	}
	return strings.ToLower(to)
}

// send delivers to each recipient that the server accepts. deferred has those
// that it asked to have later, unless that is all of them, which is an error.
func (e Email) send(ctx context.Context, m message) (deferred []string, err error) {
	e.To = slices.DeleteFunc(slices.Clone(e.To), func(to string) bool { return slices.Contains(m.NotTo, mailboxOf(to)) })
	if len(e.To) == 0 {
		return nil, errNoRecipients
	}
	email, err := e.compose(m)
	if err != nil {
		return nil, err
	}
	server, err := parseSMTP(e.SMTP)
	if err != nil {
		return nil, err
	}
	client, err := server.client()
	if err != nil {
		return nil, err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return nil, refusalIf5xx(fmt.Errorf("connect to %s: %w", client.ServerAddr(), explainTLS(err)))
	}
	defer func() {
		// An e-mail that was accepted must not be sent again because QUIT failed.
		_ = session.Quit()
		_ = session.Close()
	}()
	deferred, err = deliver(session, email, m.OnlyTo)
	if err != nil {
		return deferred, fmt.Errorf("send through %s: %w", client.ServerAddr(), err)
	}
	return deferred, nil
}

// deliver takes the steps itself because the library sends to nobody if one recipient is refused.
func deliver(session *smtp.Client, email *mail.Msg, onlyTo []string) (deferred []string, err error) {
	from, err := email.GetSender(false)
	if err != nil {
		return nil, err
	}
	recipients, err := email.GetRecipients()
	if err != nil {
		return nil, err
	}
	if onlyTo != nil {
		recipients = slices.DeleteFunc(recipients, func(to string) bool { return !slices.Contains(onlyTo, to) })
	}
	if len(recipients) == 0 {
		return nil, errNoRecipients
	}
	if err := session.Mail(from); err != nil {
		return nil, refusalIf5xx(err)
	}
	var objections []string
	for _, to := range recipients {
		err := session.Rcpt(to)
		switch {
		case err == nil:
			continue
		case replyCode(err) == 0:
			return nil, err
		case replyCode(err) < 500:
			deferred = append(deferred, to)
		}
		objections = append(objections, to+" "+err.Error())
	}
	accepted := len(recipients) - len(objections)
	if accepted > 0 {
		if err := writeData(session, email); err != nil {
			return nil, refusalIf5xx(err)
		}
	}
	partial := fmt.Errorf("%d of %d recipients got it: %s", accepted, len(recipients), strings.Join(objections, "; "))
	switch len(deferred) {
	case len(recipients):
		return nil, partial
	case len(objections):
		return deferred, nil
	}
	return deferred, refusal{partial}
}

func writeData(session *smtp.Client, email *mail.Msg) error {
	if err := session.UpdateDeadline(sendTimeout); err != nil {
		return err
	}
	data, err := session.Data()
	if err != nil {
		return err
	}
	if _, err := email.WriteTo(data); err != nil {
		return err
	}
	return data.Close()
}

// replyCode is 0 for an error that is not the server's reply.
func replyCode(err error) int {
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code
	}
	return 0
}

// refusalIf5xx follows SMTP, in which a 5xx says that the same request will fail again.
func refusalIf5xx(err error) error {
	if replyCode(err) >= 500 {
		return refusal{err}
	}
	return err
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

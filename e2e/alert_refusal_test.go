package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestSSLCertFileInEnvFileIsExplained(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	s.startReceivers("smtp")
	s.env = slices.DeleteFunc(s.env, func(entry string) bool { return strings.HasPrefix(entry, "SSL_CERT_FILE=") })
	s.write(".env", "SSL_CERT_FILE="+s.path("ca.pem")+"\n")
	s.configure(alertSite + "env_file: .env")

	s.belfry("check").want(t, 0, "SSL_CERT_FILE in env_file does not reach")

	s.belfry("run", "payout").want(t, 1)
	n := s.serve()
	for _, channel := range []string{"webhook", "email"} {
		j := n.awaitJob("type=belfry.alert."+channel, "a failed attempt by "+channel, hasError)
		wantText(t, "the error", j.LastError, "unknown authority", "set SSL_CERT_FILE in Belfry's own environment")
	}
}

func TestAnAlertArrivesAlthoughOneRecipientIsRefused(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	r := s.startReceivers("smtp")
	s.configure(strings.Replace(alertSite, "[ops@example.com]", "[ops@example.com, gone@example.com, dev@example.com]", 1))
	n := s.serve()

	n.trigger("payout")

	j := n.awaitJob("type=belfry.alert.email", "the e-mail's job to fail", func(j job) bool { return j.Status == "failed" })
	wantText(t, "the error", j.LastError, "2 of 3 recipients got it", "550")
	n.awaitJob("type=belfry.alert.webhook", "the post", func(j job) bool { return j.Status == "completed" })
	if j.Attempts != 1 || len(r.letters) != 1 || len(r.posts) != 1 {
		t.Errorf("%d attempts, %d e-mails and %d posts, want one of each", j.Attempts, len(r.letters), len(r.posts))
	}
}

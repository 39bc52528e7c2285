package db

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// tlsOptions are ssl-mode, ssl-ca, ssl-cert and ssl-key, which mean what they do to the mysql client.
type tlsOptions struct{ mode, ca, cert, key string }

// A tlsMode asks for all that the ones before it do.
type tlsMode int

const (
	tlsUnset tlsMode = iota
	tlsDisabled
	tlsPreferred
	tlsRequired
	tlsVerifyCA
	tlsVerifyIdentity
)

var tlsModes = map[string]tlsMode{
	"":                tlsUnset,
	"DISABLED":        tlsDisabled,
	"PREFERRED":       tlsPreferred,
	"REQUIRED":        tlsRequired,
	"VERIFY_CA":       tlsVerifyCA,
	"VERIFY_IDENTITY": tlsVerifyIdentity,
}

// apply adds the options to what the driver has made of its own option, tls.
func (o tlsOptions) apply(server *mysql.Config, host string) error {
	// The driver has derived the certificate's name from its default host.
	if server.TLS != nil && !server.TLS.InsecureSkipVerify {
		server.TLS.ServerName = host
	}
	if o == (tlsOptions{}) {
		return nil
	}
	mode, err := o.strictestMode(server)
	if err != nil || mode == tlsDisabled {
		return err
	}
	config := cmp.Or(server.TLS, &tls.Config{})
	if err := o.loadFiles(config); err != nil {
		return err
	}
	config.ServerName = host
	config.InsecureSkipVerify = mode != tlsVerifyIdentity
	if mode == tlsVerifyCA {
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state, config.RootCAs) }
	}
	server.TLS = config
	server.AllowFallbackToPlaintext = mode == tlsPreferred
	return nil
}

// strictestMode returns the most that any option asks for, so that none is ignored.
func (o tlsOptions) strictestMode(server *mysql.Config) (tlsMode, error) {
	written, ok := tlsModes[strings.ToUpper(o.mode)]
	if !ok {
		return 0, fmt.Errorf("the option ssl-mode is DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY, not %q",
			o.mode)
	}
	asked := []tlsMode{written, driverMode(server)}
	if o.ca != "" {
		asked = append(asked, tlsVerifyCA)
	}
	if o.cert != "" || o.key != "" {
		asked = append(asked, tlsRequired)
	}
	mode := slices.Max(asked)
	switch {
	case mode > tlsDisabled && slices.Contains(asked, tlsDisabled):
		return 0, errors.New("one option of the address turns TLS off and another asks for it; " +
			"see tls, ssl-mode, ssl-ca and ssl-cert")
	case mode == tlsVerifyCA && o.ca == "":
		return 0, errors.New("ssl-mode=VERIFY_CA needs the file of that CA; add ssl-ca=FILE")
	}
	return mode, nil
}

func driverMode(server *mysql.Config) tlsMode {
	switch {
	case server.TLSConfig == "":
		return tlsUnset
	case server.TLS == nil:
		return tlsDisabled
	case !server.TLS.InsecureSkipVerify:
		return tlsVerifyIdentity
	case server.AllowFallbackToPlaintext:
		return tlsPreferred
	}
	return tlsRequired
}

func (o tlsOptions) loadFiles(config *tls.Config) error {
	if o.ca != "" {
		pem, err := os.ReadFile(o.ca)
		if err != nil {
			return fmt.Errorf("the option ssl-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("the option ssl-ca: %s holds no certificate in PEM format", o.ca)
		}
	}
	if (o.cert == "") != (o.key == "") {
		return errors.New("a client certificate needs both ssl-cert and ssl-key")
	}
	if o.cert != "" {
		pair, err := tls.LoadX509KeyPair(o.cert, o.key)
		if err != nil {
			return fmt.Errorf("the options ssl-cert and ssl-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}

// verifyChain checks who signed the server's certificate, and not the name in it.
func verifyChain(state tls.ConnectionState, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range state.PeerCertificates[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}

func resolveTLSFiles(address, dir string) string {
	place, query, ok := strings.Cut(address, "?")
	if !ok {
		return address
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		name, path, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(path) // ParseAddress reports a bad escape
		if slices.Contains([]string{"sslca", "sslcert", "sslkey"}, ownName(name)) && plain != "" && !filepath.IsAbs(plain) {
			pairs[i] = name + "=" + url.QueryEscape(dir+string(filepath.Separator)) + path
		}
	}
	return place + "?" + strings.Join(pairs, "&")
}

package db_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

type keyPair struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// issue writes NAME.pem and NAME.key for 127.0.0.1. With no issuer it makes a CA.
func issue(t *testing.T, dir, name string, issuer *keyPair) *keyPair {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	pair := &keyPair{key: key, certificate: &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA:                  issuer == nil,
		BasicConstraintsValid: true,
	}}
	if issuer == nil {
		issuer = pair
	}
	signed, err := x509.CreateCertificate(rand.Reader, pair.certificate, issuer.certificate, key.Public(), issuer.key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	check(t, os.WriteFile(path+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return pair
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAServerWithAPrivateCA(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ca := issue(t, dir, "ca", nil)
	issue(t, dir, "other", nil)
	issue(t, dir, "server", ca)
	issue(t, dir, "client", ca)
	root := dbtest.StartServer(t,
		"--ssl-ca="+dir+"/ca.pem", "--ssl-cert="+dir+"/server.pem", "--ssl-key="+dir+"/server.key").NewDatabase()
	for _, statement := range []string{
		"CREATE USER shop@localhost IDENTIFIED BY 'a^b @c' REQUIRE X509",
		"GRANT ALL ON *.* TO shop@localhost",
	} {
		_, err := dbtest.Pool(t, root).Exec(statement)
		check(t, err)
	}
	shop := strings.Replace(root, "root@", "shop:a^b @c@", 1)
	otherName := strings.Replace(root, "127.0.0.1", "localhost", 1)
	withClientCertificate := shop + "?ssl-ca=ca.pem&ssl-cert=client.pem&ssl-key=client.key"

	schema := "performance_schema"
	if strings.Contains(ask(t, root, "SELECT VERSION()"), "MariaDB") {
		schema = "information_schema"
	}
	query := "SELECT IF(variable_value = '', 'plain', 'encrypted') FROM " + schema + ".session_status " +
		"WHERE variable_name = 'Ssl_cipher'"
	for address, want := range map[string]string{
		root:                                         "plain",
		root + "?ssl-mode=DISABLED":                  "plain",
		root + "?ssl-mode=preferred":                 "encrypted",
		root + "?ssl-mode=REQUIRED":                  "encrypted",
		root + "?tls=skip-verify":                    "encrypted",
		root + "?tls=true":                           "x509",
		root + "?tls=true&ssl-ca=ca.pem":             "encrypted",
		root + "?ssl-ca=other.pem":                   "unknown authority",
		root + "?ssl-mode=REQUIRED&ssl_ca=other.pem": "unknown authority",

		otherName + "?ssl-ca=ca.pem":                          "encrypted",
		otherName + "?ssl-ca=ca.pem&ssl-mode=VERIFY_IDENTITY": "wanted to match localhost",

		shop + "?ssl-ca=ca.pem": "Access denied",
		withClientCertificate:   "encrypted",
	} {
		if got := ask(t, db.Resolve(address, dir), query); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
	check(t, dbtest.Open(t, db.Resolve(withClientCertificate, dir), db.Options{}).Ping(t.Context()))
}

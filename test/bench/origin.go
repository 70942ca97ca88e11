package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

// origin is nginx with static files: the upstream API, plain and over TLS, and the JWTs' issuer.
type origin struct {
	*process
	dir, tlsAddress, caFile string
	key                     *rsa.PrivateKey
}

// Without a master process nginx changes no user, but as root it still looks one up.
const nginxConfig = `user root root; daemon off; master_process off; pid %[1]s.pid; error_log stderr;
events { worker_connections 8192; }
http {
  access_log off; keepalive_requests 1000000000; default_type application/json;
  client_body_temp_path %[1]s; proxy_temp_path %[1]s; fastcgi_temp_path %[1]s; uwsgi_temp_path %[1]s; scgi_temp_path %[1]s;
  %[2]s
}`

func (l *lab) startNginx(address, servers string) (*process, error) {
	config, err := l.write("nginx.conf", fmt.Appendf(nil, nginxConfig, filepath.Join(l.dir, "nginx"), servers))
	if err != nil {
		return nil, err
	}
	return l.serve(address, nil, l.tools["nginx"], "-e", "stderr", "-p", l.dir, "-c", config)
}

func (l *lab) startOrigin() (*origin, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	o := &origin{dir: filepath.Join(l.dir, "www"), caFile: filepath.Join(l.dir, "www", "certificate.pem")}
	if o.tlsAddress, err = freeAddress(); err != nil {
		return nil, err
	}
	if o.key, err = rsa.GenerateKey(rand.Reader, 2048); err != nil {
		return nil, err
	}
	keyFile, err := l.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(o.key)}))
	if err = errors.Join(err, o.publishCertificate(), o.publishIssuer("http://"+address)); err != nil {
		return nil, err
	}
	// nginx answers a POST of a static file with 405, which error_page turns into the file.
	o.process, err = l.startNginx(address, fmt.Sprintf(`server {
    listen %s backlog=4096; listen %s ssl; ssl_certificate %s; ssl_certificate_key %s;
    root %s; open_file_cache max=64; error_page 405 =200 $uri;
  }`, address, o.tlsAddress, o.caFile, keyFile, o.dir))
	return o, err
}

func (o *origin) publish(path string, content []byte) error {
	file := filepath.Join(o.dir, path)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600))
}

func (o *origin) publishCertificate() error {
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, o.key.Public(), o.key)
	if err != nil {
		return err
	}
	return o.publish(filepath.Base(o.caFile), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}

func (o *origin) publishIssuer(issuer string) error {
	keys, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: o.key.Public(), Algorithm: string(jose.RS256), Use: "sig"}}})
	discovery := fmt.Appendf(nil, `{"issuer":%q,"jwks_uri":%q}`, issuer, issuer+"/jwks")
	return errors.Join(err, o.publish("jwks", keys), o.publish(".well-known/openid-configuration", discovery))
}

func (o *origin) issuer() string { return "http://" + o.address }

func (o *origin) signToken() (string, error) {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: o.key}, nil)
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(jwt.Claims{
		Issuer: o.issuer(), Subject: rand.Text(), Audience: jwt.Audience{job.Audience}, Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour)),
	}).Serialize()
}

// publishItem returns the base URL of an API whose one item is the work's payload.
func (o *origin) publishItem(work job.Work) (string, error) {
	base := fmt.Sprintf("http://%s/%d", o.address, work.Bytes)
	if work.TLS {
		base = fmt.Sprintf("https://%s/%d", o.tlsAddress, work.Bytes)
	}
	return base, o.publish(fmt.Sprint(work.Bytes, itemPath), payload(work.Bytes))
}

// payload is JSON as APIs send it, of about the given size.
func payload(size int) []byte {
	text := []byte(`{"items":[`)
	for i := 0; i == 0 || len(text) < size-70; i++ {
		text = fmt.Appendf(text, `{"id":%[1]d,"name":"Item %[1]d","email":"owner%[1]d@example.com","active":true,`+
			`"amount":%[1]d.25,"note":"Checked by Zoë, marked \"urgent\"."},`, i)
	}
	return append(text[:len(text)-1], "]}"...)
}

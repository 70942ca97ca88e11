package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

// api is the client of the upstream.
type api struct {
	job.Setup
	client *http.Client
}

type arguments struct {
	ID   string `json:"id"`
	Note string `json:"note,omitempty"`
}

func newAPI(setup job.Setup) (*api, error) {
	certificate, err := os.ReadFile(setup.CAFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &api{setup, &http.Client{Transport: &http.Transport{
		MaxIdleConnsPerHost:   1024,
		DisableCompression:    true,
		ResponseHeaderTimeout: 30 * time.Second,
		TLSClientConfig:       &tls.Config{RootCAs: roots},
	}}}, nil
}

func (a *api) item(ctx context.Context, args arguments) ([]byte, error) {
	request, err := a.request(ctx, args)
	if err != nil {
		return nil, err
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the upstream answered %s", response.Status)
	}
	body := bytes.NewBuffer(make([]byte, 0, max(response.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(response.Body, 16<<20)); err != nil {
		return nil, err
	}
	if !a.Fields {
		return body.Bytes(), nil
	}
	var kept job.Kept
	if err := json.Unmarshal(body.Bytes(), &kept); err != nil {
		return nil, err
	}
	return json.Marshal(kept)
}

func (a *api) request(ctx context.Context, args arguments) (*http.Request, error) {
	target := a.Upstream + "/items/" + url.PathEscape(args.ID)
	if !a.Post {
		return http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	}
	body, err := json.Marshal(struct {
		Note string `json:"note"`
	}{args.Note})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, err
}

package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

const (
	posternLabel = "Postern"
	// noLimit is a limit that is counted and never reached.
	noLimit = 60_000_000
)

// guardedEntrant starts a server with keys and a limit, and calls it as the work says.
func guardedEntrant(label string, rival bool, work job.Work, start func(*lab, job.Setup) (*process, error)) entrant {
	return entrant{label, rival, func(l *lab) (*subject, error) {
		setup, tokens, err := l.prepare(work)
		if err != nil {
			return nil, err
		}
		server, err := start(l, setup)
		if err != nil {
			return nil, err
		}
		calls := newTraffic(work, tokens)
		subject, err := l.underLoad(server, calls)
		for i := 0; i < work.Idle && err == nil; i++ {
			// A client of its own keeps the connection until the server ends.
			_, err = calls.sendBy(&http.Client{Transport: &http.Transport{}}, server.address, 0)
		}
		return subject, err
	}}
}

func postern(work job.Work) entrant {
	return guardedEntrant(posternLabel, false, work, func(l *lab, setup job.Setup) (*process, error) {
		manifests, err := manifestsFor(setup)
		if err != nil {
			return nil, err
		}
		file, err := l.write("manifests.yaml", manifests)
		if err != nil {
			return nil, err
		}
		return l.startPostern(setup.Listen, nil, "-f", file)
	})
}

func (l *lab) startPostern(address string, env []string, args ...string) (*process, error) {
	return l.serve(address, append(env, oneCore...), l.program("postern"),
		append([]string{"serve", "--listen", address, "--redis", "redis://" + l.redis.address}, args...)...)
}

func peer(kind string, work job.Work) entrant {
	return guardedEntrant(kind, true, work, func(l *lab, setup job.Setup) (*process, error) { return l.startPeer(kind, setup) })
}

func (l *lab) startPeer(kind string, setup job.Setup) (*process, error) {
	text, err := json.Marshal(setup)
	if err != nil {
		return nil, err
	}
	file, err := l.write("setup.json", text)
	if err != nil {
		return nil, err
	}
	return l.serve(setup.Listen, oneCore, l.program("bench-peer"), kind, file)
}

// nginxFloor only passes the upstream's reply on: no key, no limit, no JSON.
func nginxFloor(work job.Work) entrant {
	work.Face = job.REST
	return guardedEntrant("nginx", false, work, func(l *lab, setup job.Setup) (*process, error) {
		return l.startNginx(setup.Listen, fmt.Sprintf(`upstream origin { server %s; keepalive 1024; keepalive_requests 1000000000; }
  server {
    listen %s;
    location / { proxy_pass http://origin/%d/; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffers 8 32k; }
  }`, l.origin.address, setup.Listen, work.Bytes))
	})
}

// direct calls the upstream itself.
func direct(work job.Work) entrant {
	work.Face = job.REST
	return entrant{label: "no gateway", start: func(l *lab) (*subject, error) {
		calls := newTraffic(work, []string{"none"})
		calls.path = fmt.Sprint("/", work.Bytes, itemPath)
		return l.underLoad(l.origin.process, calls)
	}}
}

// prepare sets up what a server needs around it, and returns the tokens to call it with.
func (l *lab) prepare(work job.Work) (setup job.Setup, tokens []string, err error) {
	setup = job.Setup{Work: work, Redis: l.redis.address, Issuer: l.origin.issuer(), CAFile: l.origin.caFile, Limit: noLimit}
	if setup.Listen, err = freeAddress(); err != nil {
		return setup, nil, err
	}
	if setup.Upstream, err = l.startUpstream(work); err != nil {
		return setup, nil, err
	}
	for range max(work.Keys, 1) {
		key, hash := newKey()
		tokens, setup.KeyHashes = append(tokens, key), append(setup.KeyHashes, hash)
	}
	switch {
	case work.JWT:
		tokens[0], err = l.origin.signToken()
	case work.Refusal == http.StatusUnauthorized:
		tokens[0], _ = newKey()
	case work.Refusal == http.StatusTooManyRequests:
		setup.Limit = 10
	}
	return setup, tokens, err
}

func (l *lab) startUpstream(work job.Work) (url string, err error) {
	if !work.Federated && !work.EitherFace {
		return l.origin.publishItem(work)
	}
	setup, _, err := l.prepare(job.Work{Bytes: work.Bytes})
	if err != nil {
		return "", err
	}
	kind := "upstream"
	if work.EitherFace {
		kind = "static"
	}
	_, err = l.startPeer(kind, setup)
	return "http://" + setup.Listen + "/mcp", err
}

func newKey() (key, hash string) {
	key = "pst_" + (rand.Text() + rand.Text())[:43]
	return key, fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
}

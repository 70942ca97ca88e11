package main

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"time"
)

const ervazoManifests = "examples/ervazo/manifests"

// command times one of Postern's commands from start to end.
func command(args ...string) entrant {
	return entrant{label: posternLabel, start: func(l *lab) (*subject, error) {
		return &subject{func() (sample, error) {
			cmd := exec.CommandContext(l.ctx, "./bin/postern", args...)
			cmd.Dir = l.root
			start := time.Now()
			if output, err := cmd.CombinedOutput(); err != nil {
				return sample{}, fmt.Errorf("%w: %s", err, output)
			}
			return sample{p50: time.Since(start)}, nil
		}}, nil
	}}
}

// startingServer times `postern serve` until it answers, and then lets it idle.
func startingServer() entrant {
	return entrant{label: posternLabel, start: func(l *lab) (*subject, error) {
		return &subject{func() (sample, error) {
			defer l.stopFrom(len(l.running))
			address, err := freeAddress()
			if err != nil {
				return sample{}, err
			}
			start := time.Now()
			server, err := l.serve(address, nil, l.program("postern"), "serve", "-f", filepath.Join(l.root, ervazoManifests),
				"--listen", address, "--upstream", "backend=http://"+l.origin.address)
			if err != nil {
				return sample{}, err
			}
			err = server.await(func() error { return answers("http://" + address + "/api/mcp") })
			ready := time.Since(start)
			time.Sleep(l.duration)
			err = errors.Join(err, server.forgetPeak())
			resident, unread := server.peakBytes()
			return sample{p50: ready, peakBytes: resident}, errors.Join(err, unread)
		}}, nil
	}}
}

func answers(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}

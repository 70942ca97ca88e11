package testenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Postern returns a command that runs the real binary. It inherits the test's
// environment; append to Env to add to it.
func Postern(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Build(t, "./cmd/postern"), args...)
	cmd.Env = os.Environ()
	return cmd
}

// Result is what a command left behind.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs cmd to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	p := Start(t, cmd)
	code := p.Wait(t)
	return Result{Stdout: p.Stdout.String(), Stderr: p.Stderr.String(), Code: code}
}

// Server is a running `postern serve`. Its audit trail is in Stdout.
type Server struct {
	*Process
	// URL and AdminURL have no path: http://127.0.0.1:40123.
	URL, AdminURL string
}

// Serve runs `postern serve` with args on free loopback ports, and waits until it is ready.
func Serve(t testing.TB, args ...string) *Server {
	t.Helper()
	return ServeWithEnv(t, nil, args...)
}

// ServeWithEnv is Serve with more variables, each as NAME=value.
func ServeWithEnv(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	cmd := Postern(t, append([]string{"serve", "--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0"}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	s := &Server{Process: Start(t, cmd)}
	Eventually(t, func() error {
		if s.Exited() {
			t.Fatalf("postern serve ended:\n%s", s.Stderr.String())
		}
		return s.ready()
	})
	return s
}

func (s *Server) ready() error {
	for line := range strings.Lines(s.Stderr.String()) {
		var entry struct{ Msg, Address, Admin string }
		if json.Unmarshal([]byte(line), &entry) != nil || entry.Msg != "serving" {
			continue
		}
		s.URL, s.AdminURL = "http://"+entry.Address, "http://"+entry.Admin
		response, err := http.Get(s.AdminURL + "/readyz")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("/readyz answers %s", response.Status)
		}
		return nil
	}
	return errors.New(`postern serve has not logged "serving"`)
}

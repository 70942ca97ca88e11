package contract_test

import (
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// demo is `make demo`, in a process group of its own as in a terminal.
type demo struct {
	*testenv.Process
	temporary string
}

func startDemo(t *testing.T, example, port string) demo {
	t.Helper()
	// Compiling may take longer than a test waits.
	if output, err := exec.Command("make", "-C", testenv.Root(), "build").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	testenv.Build(t, "./cmd/postern")
	testenv.Build(t, "./examples/"+example+"/backend")
	d := demo{temporary: t.TempDir()}
	cmd := exec.Command("make", "-C", testenv.Root(), "demo", "EXAMPLE="+example, "PORT="+port)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "TMPDIR="+d.temporary), &syscall.SysProcAttr{Setpgid: true}
	d.Process = testenv.Start(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-d.PID, syscall.SIGKILL) })
	return d
}

// exports waits until the demo is ready, and returns the variables that it printed.
func (d demo) exports(t *testing.T) map[string]string {
	t.Helper()
	testenv.Eventually(t, func() error {
		if !strings.Contains(d.Stdout.String(), "Ctrl-C") {
			return errors.New("the demo is starting")
		}
		return nil
	})
	exported := map[string]string{}
	for _, match := range regexp.MustCompile(`(POSTERN_\w+)=(\S+)`).FindAllStringSubmatch(d.Stdout.String(), -1) {
		exported[match[1]] = match[2]
	}
	return exported
}

// tryCurl runs the command that the demo printed.
func (d demo) tryCurl(t *testing.T) {
	t.Helper()
	script := regexp.MustCompile(`(?s)export .*\ncurl .*?'\n`).FindString(d.Stdout.String())
	contract.Reply{Status: http.StatusOK, Body: testenv.Run(t, exec.Command("sh", "-c", script)).Stdout}.Text(t)
}

func (d demo) wantNothingLeft(t *testing.T) {
	t.Helper()
	d.Wait(t)
	testenv.Eventually(t, func() error {
		if files, _ := os.ReadDir(d.temporary); len(files) > 0 || syscall.Kill(-d.PID, 0) == nil {
			return errors.New("the demo has left files or processes")
		}
		return nil
	})
}

func (d demo) pressCtrlC(t *testing.T) {
	t.Helper()
	if err := syscall.Kill(-d.PID, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	d.wantNothingLeft(t)
}

func TestTheErvazoDemo(t *testing.T) {
	d := startDemo(t, "ervazo", "0")
	contract.WantEqual(t, "key prefix", d.exports(t)["POSTERN_KEY"][:4], "nal_")
	d.tryCurl(t)
	d.pressCtrlC(t)
}

func TestTheFlowtlyDemoHasAnAdminAndAnEmployee(t *testing.T) {
	d := startDemo(t, "flowtly", "0")
	exported := d.exports(t)
	d.tryCurl(t)
	admin := contract.Caller{Server: exported["POSTERN_URL"], Token: exported["POSTERN_KEY"]}
	employee := admin.WithToken(exported["POSTERN_EMPLOYEE_KEY"])
	contract.WantJSON(t, employee.Tool(t, "projects_summary", nil).Text(t), admin.Tool(t, "projects_summary", nil).Text(t))
	for _, agent := range []string{"manager", "executive", "recruiter"} {
		admin.Endpoint, employee.Endpoint = "/agents/"+agent, "/agents/"+agent
		admin.RPC(t, "ping", nil).Result(t)
		employee.RPC(t, "ping", nil).WantStatus(t, http.StatusForbidden)
	}
	d.pressCtrlC(t)
}

func TestADemoOnATakenPortSaysSo(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	d := startDemo(t, "ervazo", port)
	if d.Wait(t) == 0 || !strings.Contains(d.Stderr.String(), "address already in use") {
		t.Errorf("the demo says %s", d.Stderr.String())
	}
	d.wantNothingLeft(t)
}

package cache

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// machine is the same for processes that can see each other's ids. What a
// system cannot tell of itself is left out.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(boot, host, namespace)))
})

// replicaName names a lease of the process with this id.
func replicaName(pid int) string { return fmt.Sprintf("replica:%s:%d:%s", machine(), pid, rand.Text()) }

// knownDead reports whether a replica ran on this machine and has ended. Of one
// elsewhere there is no telling.
func knownDead(replica string) bool {
	rest, here := strings.CutPrefix(replica, "replica:"+machine()+":")
	digits, _, _ := strings.Cut(rest, ":")
	pid, err := strconv.Atoi(digits)
	if !here || err != nil || pid <= 0 {
		return false
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	const onlyLook = syscall.Signal(0)
	return errors.Is(process.Signal(onlyLook), os.ErrProcessDone)
}

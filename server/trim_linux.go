package server

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// unmapIdleCode lets go of the binary's pages. Start-up touches most of them,
// the operator's and the validator's among them, and a server needs few again.
// Those come back from the page cache when it does.
func unmapIdleCode() {
	binary, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) >= 5 && strings.Contains(fields[0], "-"):
			if start, end = 0, 0; !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+binary+"\n") {
				_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			}
		// A page that a loader or debugger has changed could not be read back.
		case len(fields) == 3 && fields[0] == "Anonymous:" && fields[1] == "0" && end > start:
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}

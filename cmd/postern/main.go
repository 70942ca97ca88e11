// Command postern is the operator, the server and the day-to-day tools in one binary.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // the image has no zoneinfo

	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback" // nor a CA bundle
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal has begun a drain, a second one ends the process.
	context.AfterFunc(ctx, stop)
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "postern:", err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "postern",
		Short:         "Guarded MCP servers for the APIs that you already run",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(os.Stdout)
	root.AddCommand(
		newOperatorCommand(),
		newServeCommand(),
		newValidateCommand(),
		newImportCommand(),
		newKeyCommand(),
		newAccountCommand(),
		newStatusCommand(),
		newCallCommand(),
		newVersionCommand(),
	)
	return root
}

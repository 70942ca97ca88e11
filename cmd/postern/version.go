package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set for a release, with -ldflags "-X main.version=v1.2.3".
var version string

func newVersionCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			name, platform := version, runtime.GOOS+"/"+runtime.GOARCH
			// The go command records the module's version, or one made from the commit.
			if build, ok := debug.ReadBuildInfo(); ok {
				name = cmp.Or(name, build.Main.Version)
			}
			if output == formatJSON {
				return printJSON(cmd, map[string]string{"version": name, "go": runtime.Version(), "platform": platform})
			}
			cmd.Println("postern", name, runtime.Version(), platform)
			return nil
		},
	}
	output.addFlag(cmd)
	return cmd
}

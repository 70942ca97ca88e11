package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/postern-mcp/postern/internal/manifest"
)

func newValidateCommand() *cobra.Command {
	var (
		paths   []string
		maxKeys int
		strict  bool
		output  format
	)
	cmd := &cobra.Command{
		Use:   "validate -f PATH...",
		Short: "Say what a cluster would say of manifests, without one",
		Example: `  postern validate -f manifests/
  helm template my-gateway ./chart | postern validate -f -`,
		RunE: func(cmd *cobra.Command, more []string) error {
			if paths = append(paths, more...); len(paths) == 0 {
				return errors.New("name the files or folders to check with -f")
			}
			set, problems := manifest.Validate(paths, maxKeys, time.Now())
			faults := len(problems.Faults())
			counts := fmt.Sprintf("faults: %d, warnings: %d", faults, len(problems)-faults)
			if output == formatJSON {
				if err := printJSON(cmd, append(manifest.Problems{}, problems...)); err != nil {
					return err
				}
			} else if len(problems) > 0 {
				cmd.Println(problems)
			}
			if faults > 0 || strict && len(problems) > 0 {
				return errors.New(counts)
			}
			if output != formatJSON {
				cmd.Printf("valid; objects: %d, warnings: %d\n", set.Len(), len(problems))
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "filename", "f", nil, "a file, a folder, or - for standard input; may be repeated")
	addSlotsFlag(cmd.Flags(), &maxKeys, "the number of keys that an account may hold")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 on warnings too")
	output.addFlag(cmd)
	return cmd
}

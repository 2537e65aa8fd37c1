package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/internal/inference/kernel"
	"github.com/drivel-go/drivel/internal/version"
	"github.com/drivel-go/drivel/io/rundir"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, the format of runs, and this CPU's kernel",
		Example: "  drivel version",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			name, err := kernel.Active()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(c.OutOrStdout(), "drivel %s\nrun format %d\n%s %s/%s, %s kernel\n",
				version.String(), rundir.FormatVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH, name)
			return err
		},
	}
}

package main

import (
	"fmt"
	"runtime"

	"github.com/duckdb/duckdb-go/v2/mapping"
	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
)

const version = "0.1.0"

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of Tidemark, DuckDB and the database format",
		Args:  cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "tidemark %s\nDuckDB %s\ndatabase format %d\n%s %s/%s\n",
				version, mapping.LibraryVersion(), audit.FormatVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}),
	}
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
)

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [TABLE]",
		Short: "Show the state of all tables, or of one in full",
		Long: `Show the state of all tables, problems first, or of one in full.

As CSV or JSON it gives the rows of the view "tables".`,
		Args: cobra.MaximumNArgs(1),
	}
	place, format := placeFlags(cmd).withServerFlag(cmd), formatFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		name := append(args, "")[0]
		return place.with(cmd.Context(), audit.OpenReadOnly, func(b backend) error { return b.Status(cmd.Context(), cmd.OutOrStdout(), name, *format) })
	})
	return cmd
}

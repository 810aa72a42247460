package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
)

func newSQL() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a query over the audit's views",
		Long: `Run one DuckDB query over the audit's views. A QUERY of - is read from standard input.

SHOW TABLES lists the views. A query can only read them, within the limits on time,
memory and rows that the config has under sql.`,
		Example: `  tidemark sql 'DESCRIBE partitions'
  tidemark sql --format csv 'SELECT * FROM late_records ORDER BY arrived_at DESC LIMIT 100'`,
		Args: cobra.ExactArgs(1),
	}
	place, format := placeFlags(cmd).withServerFlag(cmd), formatFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		query := args[0]
		if query == "-" {
			typed, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			query = strings.TrimPrefix(string(typed), "\ufeff")
		}
		return place.read(cmd.Context(), func(b backend) error { return b.SQL(cmd.Context(), cmd.OutOrStdout(), query, *format) })
	})
	return cmd
}

package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/settings"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [TABLE]",
		Short: "Show the state of all tables, or of one in full",
		Long: `Show the state of all tables, problems first, or of one in full.

As CSV or JSON it gives the rows of the view "tables".`,
		Args: cobra.MaximumNArgs(1),
	}
	place, format := placeFlags(cmd), formatFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if err := place.load(); err != nil {
			return err
		}
		name := append(args, "")[0]
		return place.read(cmd, func(db *sql.DB) error { return printStatus(cmd, db, name, *format) })
	})
	return cmd
}

func printStatus(cmd *cobra.Command, db *sql.DB, name string, format export.Format) error {
	tables, err := queries.Tables(cmd.Context(), db)
	if err != nil {
		return err
	}
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name
	}
	switch {
	case name != "" && !slices.Contains(names, name):
		return fmt.Errorf("no table is named %q: %s", name, settings.Suggest(name, names))
	case format != export.Table:
		result, err := queries.Named(cmd.Context(), db, "read/status", sql.Named("name", name))
		if err != nil {
			return err
		}
		defer result.Close()
		return format.Write(cmd.OutOrStdout(), result)
	case name != "":
		return printSummary(cmd, db, name, nil)
	default:
		_, err = fmt.Fprint(cmd.OutOrStdout(), overview(tables, chrono.Of(time.Now())))
		return err
	}
}

func overview(tables []queries.Table, now chrono.Instant) string {
	var rows [][]string
	var reasons string
	for _, t := range tables {
		mark := inexactMark(t.InexactReason)
		if t.WatermarkEstimated {
			mark = cmp.Or(mark, "estimated watermark")
		}
		rows = append(rows, []string{
			t.Name, t.State, export.Minute(t.FinalThrough, time.UTC), export.Seconds(t.WatermarkLagSeconds), export.Count(t.ArrivedRows),
			export.Count(t.LateRows), export.Share(t.LateShare), export.Seconds(t.P99), export.Ago(t.AuditedAt, now), mark,
		})
		if t.State != queries.Healthy {
			reasons += export.Printable(t.Name+": "+t.StateReason) + "\n"
		}
	}
	if reasons != "" {
		reasons = "\n" + reasons
	}
	return export.Grid([]string{"table", "state", "final through", "lag", "rows", "late", "share", "p99", "audited", ""}, rows, 3, 4, 5, 6, 7) + reasons
}

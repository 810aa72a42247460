package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// listed is how many partitions, and values of each --by column, a summary shows.
const listed = 5

// summary is what a terminal is told of one table.
type summary struct {
	strings.Builder
	table    queries.Table
	settings queries.Settings
	zone     *time.Location
}

// printSummary describes a table and, unless it is nil, the audit that just ran.
func printSummary(cmd *cobra.Command, db *sql.DB, name string, result *audit.Result) (err error) {
	ctx, s := cmd.Context(), &summary{}
	if s.table, err = queries.TableNamed(ctx, db, name); err != nil {
		return err
	}
	if s.settings, err = queries.SettingsOf(ctx, db, name); err != nil {
		return err
	}
	partitions, err := queries.MostChanged(ctx, db, name, listed)
	if err != nil {
		return err
	}
	splits, err := queries.Splits(ctx, db, name, listed)
	if err != nil {
		return err
	}
	s.zone = s.settings.Zone()
	s.WriteString(export.Printable(name) + "\n")
	s.line("State", "%s. %s", s.table.State, s.table.StateReason)
	s.choices()
	if result != nil {
		s.line("Read", "%s, %s, %s in %.1f s", export.Counted(result.Commits, "new commit"), export.Counted(result.Files, "data file"),
			humanize.Bytes(uint64(result.Bytes)), result.Duration.Seconds())
		for _, warning := range result.Warnings {
			warn(cmd, "%s: %s", name, warning)
		}
	}
	s.findings()
	s.partitions(partitions)
	s.splits(splits)
	if _, err := fmt.Fprint(cmd.OutOrStdout(), s.String()); err != nil {
		return err
	}
	for _, notice := range s.table.Notices {
		warn(cmd, "%s: %s", name, notice)
	}
	return nil
}

func (s *summary) line(label, format string, args ...any) {
	fmt.Fprintf(s, "  %-14s %s\n", label, export.Printable(fmt.Sprintf(format, args...)))
}

func (s *summary) choice(key string) string {
	setting := s.settings.Of(key)
	return fmt.Sprintf("%s (%s)", cmp.Or(setting.Value, "none"), setting.Origin)
}

func (s *summary) choices() {
	if len(s.settings) == 0 {
		return
	}
	s.line("Event time", "%s", s.choice("event-time"))
	if s.settings.Of("change-time").Value != "" {
		s.line("Change time", "%s", s.choice("change-time"))
	}
	s.line("Partitions", "%s, in %s", s.choice("window"), s.zone)
	s.line("Watermark", "%s, grace %s", s.choice("watermark"), s.choice("grace"))
	if s.table.WatermarkEstimated {
		s.line("", "This is an estimate, not a writer's promise.")
	}
}

func (s *summary) findings() {
	t := s.table
	if t.Commits == nil {
		return
	}
	s.line("Arrived", "%s in %s", export.Counted(*t.ArrivedRows, "row"), export.Counted(*t.Commits, "commit"))
	if aside := export.SetAside(t); aside != "" {
		s.line("", "%s", aside)
	}
	if t.P50 == nil {
		s.line("Lateness", "not measured")
	} else {
		s.line("Lateness", "p50 %s, p95 %s, p99 %s", export.Seconds(t.P50), export.Seconds(t.P95), export.Seconds(t.P99))
	}
	s.line("Late rows", "%s", export.LateRows(t))
	if t.Watermark.Known() {
		s.line("Watermark lag", "%s; the watermark is %s", export.Seconds(t.WatermarkLagSeconds), t.Watermark.In(s.zone))
		s.line("Final through", "%s", t.FinalThrough.In(s.zone))
	} else {
		s.line("Watermark lag", "unknown, as there is no watermark yet")
	}
	if t.InexactReason != "" {
		s.line("Not exact", "%s", t.InexactReason)
	}
}

func (s *summary) grid(header []string, rows [][]string, right ...int) {
	if len(rows) == 0 {
		return
	}
	s.WriteString("\n")
	for line := range strings.Lines(export.Grid(header, rows, right...)) {
		s.WriteString("  " + line)
	}
}

func (s *summary) partitions(partitions []queries.Partition) {
	var rows [][]string
	for _, p := range partitions {
		rows = append(rows, []string{
			export.Minute(p.WindowStart, s.zone), export.Minute(p.FinalizedAt, s.zone), export.Count(&p.ArrivedRows), export.Count(&p.LateRows),
			export.Count(&p.LateRemovedRows), export.Amount(p.LateNetAmount), export.Share(p.Completeness), inexactMark(p.InexactReason),
		})
	}
	s.grid([]string{"most changed", "final at", "rows", "late", "removed", "net amount", "complete", ""}, rows, 2, 3, 4, 5, 6)
	if more := s.table.LatePartitions; more != nil && *more > listed {
		fmt.Fprintf(s, "  and %d more, in the view \"partitions\"\n", *more-listed)
	}
}

func (s *summary) splits(splits []queries.Split) {
	var rows [][]string
	for _, v := range splits {
		rows = append(rows, []string{
			v.Column, v.Label(), export.Count(&v.ArrivedRows), export.Count(&v.LateRows), export.Seconds(v.P50), export.Seconds(v.P99), inexactMark(v.InexactReason),
		})
	}
	s.grid([]string{"split by", "value", "rows", "late", "p50", "p99", ""}, rows, 2, 3, 4, 5)
}

func inexactMark(reason string) string {
	if reason == "" {
		return ""
	}
	return "not exact"
}

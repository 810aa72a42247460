package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/config"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

func newAudit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [TARGET...]",
		Short: "Read the new commits of tables, and print what came late",
		Long: `Read the new commits of tables, and print what came late.

A TARGET is a table's folder, one of its metadata files, a warehouse folder, or
the name of a table in the config. With none, the config's tables are audited,
or else those that the database has on record.`,
		Example: `  tidemark audit /lake/sales/orders
  tidemark audit /lake/cdc/payments --event-time source.ts_ms --amount amount --by region`,
	}
	place, flags := placeFlags(cmd), tableFlags(cmd)
	reread := cmd.Flags().Bool("reread", false, "forget what is on record for the table, and read it again")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if err := place.load(); err != nil {
			return err
		}
		return place.write(cmd, func(auditor *audit.Auditor) error {
			targets, err := findTargets(cmd.Context(), auditor, place.Config, args, flags)
			if err != nil {
				return err
			}
			if len(targets) == 0 {
				return usageError{errors.New("there is nothing to audit: give the folder of an Iceberg table")}
			}
			return auditAll(cmd, auditor, targets, *reread)
		})
	})
	return cmd
}

// findTargets returns the tables that arguments name; else the config's; else those on record.
func findTargets(ctx context.Context, auditor *audit.Auditor, c *config.Config, args []string, flags settings.Values) (targets []audit.Target, err error) {
	if len(args) > 0 || c.HasTables() {
		targets, err = c.Targets(ctx, args, flags)
	} else if targets, err = auditor.Remembered(ctx, flags); err == nil {
		for i, t := range targets {
			targets[i] = c.Settle(t)
		}
	}
	named := map[string]bool{}
	for _, t := range targets {
		if flags[settings.Name] != "" && len(targets) > 1 {
			return nil, usageError{fmt.Errorf("--name is for one table, and %d were found", len(targets))}
		}
		name := t.Given.Entry[settings.Name]
		if name != "" && named[name] {
			return nil, fmt.Errorf("the config gives the name %q to more than one table: move it to an entry for one table", name)
		}
		named[name] = true
	}
	return targets, err
}

// auditAll goes on past a table that fails.
func auditAll(cmd *cobra.Command, auditor *audit.Auditor, targets []audit.Target, reread bool) error {
	var failed, printed int
	for _, target := range targets {
		bar := newProgress(target.Name)
		result, err := auditor.Audit(cmd.Context(), target, audit.Options{Reread: reread, Progress: bar.show})
		if bar.clear(); cmd.Context().Err() != nil {
			return err
		}
		if err != nil {
			printError(cmd, err)
			failed++
			continue
		}
		if printed++; printed > 1 {
			_, _ = fmt.Fprintln(cmd.OutOrStdout())
		}
		if err := printSummary(cmd, auditor.DB(), result.Name, &result); err != nil {
			return err
		}
	}
	switch {
	case failed == 0:
		return nil
	case len(targets) > 1:
		return fmt.Errorf("%d of %d tables failed", failed, len(targets))
	default:
		return errReported
	}
}

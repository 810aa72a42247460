package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit/service"
)

// tally prints what a command did to each table, and counts them.
type tally struct{ tables, failed int }

func (t *tally) print(cmd *cobra.Command, o service.Outcome) {
	if t.tables++; o.Error != "" {
		printError(cmd, errors.New(o.Error))
		t.failed++
		return
	}
	_, _ = fmt.Fprint(cmd.OutOrStdout(), o.Summary)
	for _, warning := range o.Warnings {
		warn(cmd, "%s: %s", o.Table, warning)
	}
}

// verdict is the command's error, given that of the whole request.
func (t *tally) verdict(err error) error {
	switch {
	case err != nil || t.failed == 0:
		return err
	case t.tables > 1:
		return fmt.Errorf("%d of %d tables failed", t.failed, t.tables)
	default:
		return errReported
	}
}

package main

import (
	"os/user"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/service"
)

func newFinalize() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "finalize TABLE --through TIME --note TEXT",
		Short: "Sign a table off as complete through a time",
		Long: `Sign a table off as complete through a time, and keep who did so, when and why.

For a table whose watermark is manual, that makes the partitions that end by TIME
final, and what comes to them afterwards is late. A sign-off cannot be taken back.`,
		Example: `  tidemark finalize prod.billing.invoices --through 2026-12-07 --note 'All stores have reported.'`,
		Args:    cobra.ExactArgs(1),
	}
	var request service.FinalizeRequest
	through := throughFlag(cmd, "the `time` before which all is complete; a bare date means that whole day")
	cmd.Flags().StringVar(&request.Note, "note", "", "the `reason` to keep")
	cmd.Flags().StringVar(&request.By, "signer", "", "the `name` to keep (default: your login)")
	_ = cmd.MarkFlagRequired("note")
	place := placeFlags(cmd).withServerFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("server", "signer")
	request.Settings = tableFlags(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("signer") {
			request.By = login()
		}
		request.Target, request.Through = fromHere(args[0], place.server == ""), *through
		return place.with(cmd.Context(), audit.Open, func(b backend) error {
			outcome, err := b.Finalize(cmd.Context(), request)
			if err == nil {
				new(tally).print(cmd, outcome)
			}
			return err
		})
	})
	return cmd
}

// login is the user's name, or empty if the system has none.
func login() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return ""
}

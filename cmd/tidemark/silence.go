package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/service"
)

func newSilence() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "silence TABLE... --until TIME",
		Short: "Send no alert on the incidents of some tables, until a time",
		Long: `Send no alert on the incidents of some tables, until a time. A TABLE is a name or
a pattern. An incident that is still open when the silence ends is sent then.`,
		Example: `  tidemark silence 'prod.iot.*' --until 4h --kind watermark_stall --note 'Kafka upgrade'
  tidemark silence 'prod.iot.*' --until 0`,
		Args: cobra.MinimumNArgs(1),
	}
	request := service.SilenceRequest{By: login()}
	cmd.Flags().StringVar(&request.Until, "until", "", "the `time` at which it ends, or a duration from now; 0 lifts a silence")
	cmd.Flags().StringVar(&request.Kind, "kind", "", "the one `kind` of incident to silence (default: all)")
	cmd.Flags().StringVar(&request.Note, "note", "", "the `reason` to keep")
	_ = cmd.MarkFlagRequired("until")
	place := placeFlags(cmd).withServerFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		request.Tables = args
		return place.with(cmd.Context(), audit.Open, func(b backend) error {
			said, err := b.Silence(cmd.Context(), request)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), said)
			}
			return err
		})
	})
	return cmd
}

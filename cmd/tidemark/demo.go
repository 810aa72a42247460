package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/config"
	"github.com/tidemark-audit/tidemark/audit/demo"
	"github.com/tidemark-audit/tidemark/audit/schedule"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// demoStep is the time between the demo's live commits, and between its audits.
const demoStep = 5 * time.Second

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Write six example tables, audit them and serve the dashboards",
		Long: `Write six real Iceberg tables with two weeks of history, audit them, serve the
dashboards, and keep committing. All of it lies in a temporary folder, which is
removed when the demo stops. It needs no network.`,
		Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", "", "the `address` to serve on (default: "+defaultListen+", or a free port if that is taken)")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) (err error) {
		listener, err := listenOn(cmd.Context(), cmp.Or(*listen, defaultListen))
		if err != nil && *listen == "" {
			listener, err = listenOn(cmd.Context(), "127.0.0.1:0")
		}
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		folder, err := os.MkdirTemp("", "tidemark-demo-")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
		own := &place{Config: &config.Config{DB: filepath.Join(folder, "demo.duckdb")}}
		return own.write(cmd, func(auditor *audit.Auditor) error {
			return runDemo(cmd, auditor, filepath.Join(folder, "lake"), listener)
		})
	})
	return cmd
}

func runDemo(cmd *cobra.Command, auditor *audit.Auditor, warehouse string, listener net.Listener) error {
	cmd.PrintErrln("Writing six Iceberg tables with two weeks of history to", warehouse)
	lake, err := demo.Write(cmd.Context(), warehouse, time.Now(), demo.History)
	if err != nil {
		return err
	}
	cmd.PrintErr("Auditing them\n\n")
	targets, err := audit.Discover(cmd.Context(), warehouse)
	if err != nil {
		return err
	}
	audits, ctx := errgroup.WithContext(cmd.Context())
	for _, t := range targets {
		audits.Go(func() error {
			_, err := auditor.Audit(ctx, t, audit.Options{})
			return err
		})
	}
	if err := audits.Wait(); err != nil {
		return err
	}
	if err := printStatus(cmd, auditor.DB(), "", export.Table); err != nil {
		return err
	}
	cmd.PrintErrln()

	live, ctx := errgroup.WithContext(cmd.Context())
	live.Go(func() error {
		for ticks := time.Tick(demoStep); ; {
			select {
			case now := <-ticks:
				if err := lake.Commit(now); err != nil {
					return err
				}
			case <-ctx.Done():
				return nil
			}
		}
	})
	cmd.SetContext(ctx)
	live.Go(func() error {
		listed := func(context.Context) ([]audit.Target, error) { return targets, nil }
		return serve(cmd, listener, time.UTC, &schedule.Scheduler{Auditor: auditor, Interval: demoStep, Targets: listed})
	})
	return live.Wait()
}

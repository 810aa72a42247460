package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/config"
	"github.com/tidemark-audit/tidemark/audit/schedule"
	"github.com/tidemark-audit/tidemark/web"
)

const (
	defaultListen   = "127.0.0.1:8080"
	defaultInterval = time.Minute
)

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [TARGET...]",
		Short: "Audit tables on an interval, and serve the dashboards",
		Long: `Audit tables on an interval, and serve the dashboards and the weekly report.

Targets are as for "tidemark audit". New tables in a warehouse folder are picked up.`,
		Example: `  tidemark serve /lake/warehouse --interval 30s`,
	}
	place := placeFlags(cmd)
	listen := cmd.Flags().String("listen", "", "the `address` to serve on (default: "+defaultListen+")")
	interval := addParsed(cmd, "interval", "", "the `duration` between two audits of a table (default: 1m)", config.ParseInterval)
	flags := tableFlags(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if err := place.load(); err != nil {
			return err
		}
		listener, err := listenOn(cmd.Context(), cmp.Or(*listen, place.Listen, defaultListen))
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		return place.write(cmd, func(auditor *audit.Auditor) error {
			find := func(ctx context.Context) ([]audit.Target, error) {
				return findTargets(ctx, auditor, place.Config, args, flags)
			}
			targets, err := find(cmd.Context())
			if err == nil && len(args) > 0 && len(targets) == len(args) {
				err = vet(cmd.Context(), auditor, targets)
			}
			if err != nil {
				return err
			}
			return serve(cmd, listener, place.ReportZone,
				&schedule.Scheduler{Auditor: auditor, Interval: cmp.Or(*interval, place.Interval, defaultInterval), Targets: find})
		})
	})
	return cmd
}

// vet stops a server whose command line is mistaken, before that goes on record.
func vet(ctx context.Context, auditor *audit.Auditor, targets []audit.Target) (faults error) {
	for _, t := range targets {
		faults = errors.Join(faults, auditor.Vet(ctx, t))
	}
	return faults
}

func listenOn(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, such as 127.0.0.1:8081", err)
	}
	return listener, nil
}

// serve runs the scheduler and the pages until the command is interrupted.
func serve(cmd *cobra.Command, listener net.Listener, reportZone *time.Location, scheduler *schedule.Scheduler) error {
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	scheduler.Log = log
	loopback := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if !loopback {
		warn(cmd, "the pages have no login, so anyone who can reach %s can read them", listener.Addr())
	}
	site := &web.Site{DB: scheduler.Auditor.DB(), ReportZone: reportZone, Now: time.Now, Log: log, LoopbackOnly: loopback}
	server := &http.Server{Handler: site.Handler(), ReadHeaderTimeout: 10 * time.Second}

	ctx, stop := context.WithCancel(cmd.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { scheduler.Run(ctx) })
	running.Go(func() {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close()
		}
	})
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), "Tidemark is serving http://%s/ (Ctrl+C stops it)\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/config"
	"github.com/tidemark-audit/tidemark/audit/service"
)

const (
	defaultListen   = "127.0.0.1:8080"
	defaultInterval = time.Minute
)

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [TARGET...]",
		Short: "Audit tables on an interval, and serve the dashboards and the API",
		Long: `Audit tables on an interval, and serve the dashboards, the weekly report and the API.

Targets are as for "tidemark audit". New tables that fit them are picked up.
SIGHUP reloads the config.`,
		Example: `  tidemark serve /lake/warehouse --interval 30s`,
	}
	place := placeFlags(cmd)
	listen := cmd.Flags().String("listen", "", "the `address` to serve on (default: "+defaultListen+")")
	noAuth := noAuthFlag(cmd)
	publicURL := addParsed(cmd, "public-url", "", "the `URL` at which a proxy offers the server, with its base path", config.ParsePublicURL)
	interval := addParsed(cmd, "interval", "", "the `duration` between two audits of a table (default: 1m)", config.ParseInterval)
	publish := cmd.Flags().Bool("publish", false, "publish the watermark of each TARGET, as \"tidemark publish\" does")
	budget, flags := budgetFlag(cmd), tableFlags(cmd)
	load := func() (*config.Config, error) {
		c, err := place.load()
		if err == nil {
			c.Listen, c.Interval, c.Budget = cmp.Or(*listen, c.Listen, defaultListen), cmp.Or(*interval, c.Interval, defaultInterval), cmp.Or(*budget, c.Budget)
			c.PublicURL = cmp.Or(*publicURL, c.PublicURL)
		}
		return c, err
	}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) (err error) {
		if *publish && len(args) == 0 {
			return service.UsageError{Err: errors.New("--publish needs targets; a table of the config opts in with \"publish: true\"")}
		}
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP) // at once, or one during a migration would end the process
		defer signal.Stop(hangups)
		c, err := load()
		if err != nil {
			return err
		}
		auditor, other, err := openOrReach(cmd.Context(), c.DB, audit.Open)
		if other != nil {
			return fmt.Errorf("the server at %s already has the database %s: stop it, or choose another --db", other.URL, c.DB)
		} else if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, auditor.Close()) }()
		s := &server{arguments: fromHereAll(args, true), flags: flags, publishAll: *publish, reload: load, hangups: hangups, noAuth: *noAuth}
		if s.listener, err = listenOn(cmd.Context(), c.Listen); err != nil {
			return err
		}
		defer func() { _ = s.listener.Close() }()
		if err := s.secure(c); err != nil {
			return err
		}
		s.start(auditor, c)
		if err := s.vet(cmd.Context()); err != nil {
			return err
		}
		return s.run(cmd.Context(), cmd)
	})
	return cmd
}

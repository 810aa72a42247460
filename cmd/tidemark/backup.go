package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
)

func newBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup PATH",
		Short: "Copy the audit database, also while a server runs",
		Long: `Copy the audit database as of one moment, also while a server runs. PATH must not exist.

To restore it, stop the server, remove the database and its .wal, and copy the backup to its place.
With --format parquet, PATH becomes a folder with a file for each view, for other tools to read.`,
		Example: `  tidemark backup /backups/tidemark-$(date +%F).duckdb
  tidemark backup --format parquet /exports/tidemark`,
		Args: cobra.ExactArgs(1),
	}
	place := placeFlags(cmd)
	asParquet := addParsed(cmd, "format", "database", "what to write: `database|parquet`", func(text string) (bool, error) {
		if text != "database" && text != "parquet" {
			return false, fmt.Errorf("%q is not a format: use database or parquet", text)
		}
		return text == "parquet", nil
	})
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		to, err := filepath.Abs(args[0])
		if _, missing := os.Lstat(to); err == nil && missing == nil {
			err = fmt.Errorf("%s exists already, and a backup replaces nothing: choose another path", args[0])
		}
		if err == nil {
			err = backUp(cmd.Context(), place, to, *asParquet)
		}
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Backed up to", args[0])
		}
		return err
	})
	return cmd
}

// backUp works beside the destination, so that what appears there is whole.
func backUp(ctx context.Context, place *place, to string, asParquet bool) error {
	work, err := os.MkdirTemp(filepath.Dir(to), ".tidemark-backup-")
	if err != nil {
		return fmt.Errorf("cannot write to the folder %s: %w", filepath.Dir(to), errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(work) }()
	made := filepath.Join(work, "backup.duckdb")
	file, err := os.OpenFile(made, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	err = place.read(ctx, func(b backend) error { return b.Backup(ctx, file) })
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if asParquet {
		views := filepath.Join(work, "views")
		if err := errors.Join(os.Mkdir(views, 0o750), audit.ExportViews(ctx, made, views)); err != nil {
			return err
		}
		made = views
	}
	return os.Rename(made, to)
}

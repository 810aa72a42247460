package main

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/config"
)

const defaultDB = "tidemark.duckdb"

// place is the config and the database that a command works with.
type place struct {
	dbFlag, configFlag string
	*config.Config
}

func placeFlags(cmd *cobra.Command) *place {
	p := &place{}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&p.dbFlag, "db", "", "the audit database's `file` (default: "+defaultDB+")")
	cmd.Flags().StringVar(&p.configFlag, "config", "", "the config `file` (default: "+config.DefaultFile+", if there is one)")
	return p
}

func (p *place) load() (err error) {
	if p.Config, err = config.Load(p.configFlag); err == nil {
		p.DB = cmp.Or(p.dbFlag, p.DB, defaultDB)
	}
	return err
}

// read calls fn with the database, opened for reading.
func (p *place) read(cmd *cobra.Command, fn func(*sql.DB) error) error {
	auditor, err := audit.OpenReadOnly(cmd.Context(), p.DB)
	if err != nil {
		return explainLock(err)
	}
	return errors.Join(fn(auditor.DB()), auditor.Close())
}

// write calls fn with an auditor of the database.
func (p *place) write(cmd *cobra.Command, fn func(*audit.Auditor) error) error {
	auditor, err := audit.Open(cmd.Context(), p.DB)
	if err != nil {
		return explainLock(err)
	}
	return errors.Join(fn(auditor), auditor.Close())
}

func explainLock(err error) error {
	if errors.Is(err, audit.ErrLocked) {
		return fmt.Errorf("%w: wait for that audit to end, or stop that server", err)
	}
	return err
}

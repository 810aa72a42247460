package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tidemark-audit/tidemark/queries"
)

// format is the state of a database's tables and views.
type format struct {
	Version int
	Views   string
}

// Version is the format version that this build writes.
func Version() int { return len(queries.In("migrations")) }

func currentFormat() format {
	hash := sha256.New()
	for _, name := range queries.In("views") {
		hash.Write([]byte(queries.Text(name)))
	}
	return format{Version(), hex.EncodeToString(hash.Sum(nil))}
}

// readFormat returns the zero format for an empty database, and refuses one
// that is not Tidemark's or is newer than this build.
func readFormat(ctx context.Context, db queries.DB) (format, error) {
	contents, err := queries.One[struct {
		Tables int
		Ours   bool
	}](ctx, db, "store/contents")
	if err != nil || contents.Tables == 0 {
		return format{}, err
	}
	if !contents.Ours {
		return format{}, errors.New("it is a DuckDB database, but not Tidemark's: choose another file with --db")
	}
	found, err := queries.One[format](ctx, db, "store/format")
	if err != nil {
		err = fmt.Errorf("it is cut short or damaged, so restore a backup: %w", err)
	} else if found.Version > Version() {
		err = fmt.Errorf("a newer Tidemark wrote it, in format %d, and this one reads up to format %d: upgrade Tidemark", found.Version, Version())
	}
	return found, err
}

// migrate brings the tables and views up to date, in one transaction. A new database gets its
// views afterwards, while the first audit reads its table: they take a tenth of a second.
func (s *Store) migrate(ctx context.Context) error {
	found, err := readFormat(ctx, s.writer)
	current := currentFormat()
	if err != nil || found == current {
		return err
	}
	tables, views := queries.In("migrations")[found.Version:], queries.In("views")
	if found.Version > 0 && len(tables) > 0 {
		if err := s.backUpFormat(ctx, found.Version); err != nil {
			return err
		}
	}
	if found.Version > 0 {
		return s.apply(ctx, append(tables, views...), current)
	}
	if err := s.apply(ctx, tables, format{Version: current.Version}); err != nil {
		return err
	}
	// Writes need only the views of the schema store, so the others are made beside the first.
	public := slices.IndexFunc(views, func(name string) bool { return name >= firstPublicView })
	ctx = context.WithoutCancel(ctx)
	s.writesReady = untilDone(func() error { return s.apply(ctx, views[:public:public], format{Version: current.Version}) })
	s.viewsMade = untilDone(func() error {
		if err := s.writesReady(); err != nil {
			return err
		}
		return s.apply(ctx, views[public:], current)
	})
	go func() { _ = s.viewsMade() }()
	return nil
}

const firstPublicView = "views/10"

// untilDone returns a function that runs fn, or waits for it, unless that has succeeded.
func untilDone(fn func() error) func() error {
	var running sync.Mutex
	var done bool
	return func() (err error) {
		running.Lock()
		defer running.Unlock()
		if !done {
			err = fn()
			done = err == nil
		}
		return err
	}
}

func (s *Store) apply(ctx context.Context, files []string, to format) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, name := range append(files, "store/set_format") {
		if err := queries.Exec(ctx, tx, name, sql.Named("version", to.Version), sql.Named("views", to.Views)); err != nil {
			return err
		}
	}
	return tx.Commit()
}

package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"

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
	if err == nil && found.Version > Version() {
		err = fmt.Errorf("a newer Tidemark wrote it, in format %d, and this one reads up to format %d: upgrade Tidemark", found.Version, Version())
	}
	return found, err
}

// migrate brings the tables and views up to date, in one transaction.
func (s *Store) migrate(ctx context.Context) error {
	found, err := readFormat(ctx, s.writer)
	current := currentFormat()
	if err != nil || found == current {
		return err
	}
	return s.write(ctx, func(ctx context.Context) error {
		for _, name := range append(queries.In("migrations")[found.Version:], queries.In("views")...) {
			if err := queries.Exec(ctx, s.writer, name); err != nil {
				return err
			}
		}
		return queries.Exec(ctx, s.writer, "store/set_format", sql.Named("version", current.Version), sql.Named("views", current.Views))
	})
}

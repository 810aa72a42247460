// Package store keeps facts and verdicts in one DuckDB file.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/tidemark-audit/tidemark/queries"
)

// ErrLocked means that another process has the database open.
var ErrLocked = errors.New("is in use by another process")

// Store is an open audit database.
type Store struct {
	db   *sql.DB
	path string

	viewsMade func() error // waits for them

	mu       sync.Mutex // one transaction at a time
	writer   *sql.Conn  // nil if the store is read-only
	created  bool       // and nothing has been written to it since
	position int64      // of the last Save, or 0 until one looks it up

	idle idleRuns

	memory memory
	index  index
}

// Open opens a database for writing. It creates or migrates the file as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	_, statErr := os.Stat(path)
	s, err := attach(ctx, path, "READ_WRITE")
	if err != nil {
		return nil, err
	}
	if s.writer, err = s.db.Conn(ctx); err == nil {
		err = s.migrate(ctx)
	}
	if s.created = errors.Is(statErr, fs.ErrNotExist); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

// OpenReadOnly opens a database that exists. One from an earlier release is migrated first.
func OpenReadOnly(ctx context.Context, path string) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no audit database at %s: run \"tidemark audit PATH\" first, or name the database with --db", path)
	}
	s, err := attach(ctx, path, "READ_ONLY")
	if err != nil {
		return nil, err
	}
	found, err := readFormat(ctx, s.db)
	if err == nil && found == currentFormat() {
		return s, nil
	}
	if err = errors.Join(err, s.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if s, err = Open(ctx, path); err != nil {
		return nil, err
	}
	if err := s.Close(); err != nil {
		return nil, err
	}
	return attach(ctx, path, "READ_ONLY")
}

// attach opens the file from an instance in memory, so that its name cannot clash
// with a schema's, and then shuts the instance off from all other files and from the network.
func attach(ctx context.Context, path, mode string) (*Store, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(absolute)); err != nil {
		return nil, fmt.Errorf("the folder of the database %s does not exist: create it, or choose another --db", path)
	}
	if strings.Contains(absolute, "?") {
		return nil, fmt.Errorf("DuckDB cannot keep a database at %s, because of the question mark: choose another --db", absolute)
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	setUp := []string{
		"SET GLOBAL TimeZone = 'UTC'",
		"SET GLOBAL Calendar = 'gregorian'",
		"SET temp_directory = " + quote(absolute+".tmp"),
		// To read one table's rows DuckDB walks each row group that has any, so they are an eighth of its usual size.
		"ATTACH " + quote(absolute) + " AS tidemark (TYPE duckdb, ROW_GROUP_SIZE 16384, " + mode + ")",
		"SET enable_external_access = false",
		"SET lock_configuration = true",
	}
	var once sync.Once
	const options = "?autoinstall_known_extensions=false&autoload_known_extensions=false&allow_community_extensions=false"
	connector, err := duckdb.NewConnector(options, func(conn driver.ExecerContext) (err error) {
		ctx := context.WithoutCancel(ctx)
		once.Do(func() { _, err = conn.ExecContext(ctx, strings.Join(setUp, ";"), nil) })
		if err == nil {
			_, err = conn.ExecContext(ctx, "USE tidemark", nil)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s := &Store{db: sql.OpenDB(connector), path: absolute, viewsMade: func() error { return nil }}
	s.db.SetMaxIdleConns(16)
	if err := s.db.PingContext(ctx); err != nil {
		_ = s.db.Close()
		if strings.Contains(err.Error(), "Conflicting lock") || strings.Contains(err.Error(), "Could not set lock") {
			return nil, fmt.Errorf("the database %s %w", path, ErrLocked)
		}
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	return s, nil
}

// DB is for reading the views.
func (s *Store) DB() *sql.DB {
	_ = s.viewsMade() // a query would fail too
	return s.db
}

// Writable reports whether it was opened for writing.
func (s *Store) Writable() bool { return s.writer != nil }

// Close closes the database. One that Open created is removed again if nothing
// was written to it, so that a mistyped command leaves no file behind.
func (s *Store) Close() error {
	err := errors.Join(s.viewsMade(), s.flushRuns(context.Background()))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writer != nil {
		err = errors.Join(err, s.writer.Close())
	}
	if err = errors.Join(err, s.db.Close()); s.created {
		_ = os.Remove(s.path + ".wal")
		err = errors.Join(err, os.Remove(s.path))
	}
	return err
}

// Write is write, for SQL that is not the store's own.
func (s *Store) Write(ctx context.Context, fn func(context.Context, queries.DB) error) error {
	return s.write(ctx, func(ctx context.Context) error { return fn(ctx, s.writer) })
}

// write runs fn in a transaction on the writer. Once begun it is not cancelled:
// transactions are short, and an interrupted one would only have to be repeated.
func (s *Store) write(ctx context.Context, fn func(context.Context) error) error {
	return s.writeThen(ctx, fn, func() {})
}

// writeThen is write, and calls committed before any other transaction begins.
func (s *Store) writeThen(ctx context.Context, fn func(context.Context) error, committed func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	err := s.transact(ctx, fn)
	if err == nil {
		committed()
	}
	return err
}

// transact is write for a caller that holds mu.
func (s *Store) transact(ctx context.Context, fn func(context.Context) error) error {
	if err := s.viewsMade(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	_, err := s.writer.ExecContext(ctx, "BEGIN")
	if err == nil {
		err = fn(ctx)
	}
	if err == nil {
		_, err = s.writer.ExecContext(ctx, "COMMIT")
	}
	if err != nil {
		_, _ = s.writer.ExecContext(ctx, "ROLLBACK")
		s.index.stale()
		return fmt.Errorf("cannot write to the audit database: %w", err)
	}
	s.created = false
	return nil
}

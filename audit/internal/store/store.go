// Package store keeps facts and verdicts in one DuckDB file.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tidemark-audit/tidemark/queries"
)

// ErrLocked means that another process has the database open.
var ErrLocked = errors.New("is in use by another process")

// Store is an open audit database.
type Store struct {
	db       *sql.DB
	instance *instance
	path     string
	writable bool

	writesReady, viewsMade func() error // wait for the views of a new database

	mu       sync.Mutex // one transaction at a time
	writer   *sql.Conn  // nil if the store is read-only
	created  bool       // and nothing has been written to it since
	position int64      // of the last Save, or 0 until one looks it up
	writes   int64      // how many transactions were begun
	broken   bool       // by a fatal error, and not yet opened again
	file     *os.File   // see ownFile

	trouble  atomic.Pointer[error] // of the last transaction that failed or appended rows
	appended bool                  // by this one, under mu

	idle idleRuns

	memory memory
	index  index
}

// Open opens a database for writing. It creates or migrates the file as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	path = Resolve(path)
	info, statErr := os.Stat(path)
	if statErr == nil && removeStillborn(path, info) {
		statErr = fs.ErrNotExist
	}
	switch _, noLog := os.Stat(path + walSuffix); {
	case noLog != nil:
	case statErr != nil:
		return nil, fmt.Errorf("%s%s is the log of a database that is gone: put that back, or remove the log", path, walSuffix)
	default: // opening it to write would work the log in, even if it is a newer release's
		if err := checkFormat(ctx, path); err != nil {
			return nil, err
		}
	}
	s, err := attach(ctx, path, readWrite)
	if err != nil {
		return nil, err
	}
	_ = os.RemoveAll(s.copies()) // that a killed process left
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
	s, err := attach(ctx, path, readOnly)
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
	return attach(ctx, path, readOnly)
}

func checkFormat(ctx context.Context, path string) error {
	s, err := attach(ctx, path, readOnly)
	if err != nil {
		return err
	}
	if _, err = readFormat(ctx, s.db); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return errors.Join(err, s.Close())
}

// DB is for reading the views.
func (s *Store) DB() *sql.DB {
	_ = s.viewsMade() // a query would fail too
	return s.db
}

// Writable reports whether it was opened for writing.
func (s *Store) Writable() bool { return s.writable }

// Trouble is why the database could last not be written to, or nil once it has been.
func (s *Store) Trouble() error {
	if err := s.trouble.Load(); err != nil {
		return *err
	}
	return nil
}

// Close closes the database. One that Open created is removed again if nothing
// was written to it, so that a mistyped command leaves no file behind.
func (s *Store) Close() error {
	err := errors.Join(s.viewsMade(), s.flushRuns(context.Background()))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writer != nil && !s.broken {
		err = errors.Join(err, s.writer.Close(), os.RemoveAll(s.copies()))
	}
	if err = errors.Join(err, s.db.Close()); s.file != nil {
		_ = s.file.Close()
	}
	if s.created {
		_ = os.Remove(s.path + walSuffix)
		err = errors.Join(err, os.Remove(s.path))
	}
	return err
}

// Write is write, for SQL that is not the store's own.
func (s *Store) Write(ctx context.Context, fn func(context.Context, queries.DB) error) error {
	if err := s.viewsMade(); err != nil {
		return err
	}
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
	ctx = context.WithoutCancel(ctx)
	s.writes, s.appended = s.writes+1, false
	err := s.reopen(ctx)
	if err == nil {
		err = s.writesReady()
	}
	if err == nil {
		_, err = s.writer.ExecContext(ctx, "BEGIN")
	}
	if err == nil {
		err = fn(ctx)
	}
	if err == nil {
		_, err = s.writer.ExecContext(ctx, "COMMIT")
	}
	if err != nil {
		_, _ = s.writer.ExecContext(ctx, "ROLLBACK")
		s.index.stale()
		s.position, s.broken = 0, s.broken || fatal(err)
		err = fmt.Errorf("cannot write to the audit database: %w", errors.Join(err, s.reopen(ctx)))
	}
	if s.created = s.created && err != nil; err != nil || s.appended { // one that wrote nothing succeeds on a full disk too
		s.trouble.Store(&err)
	}
	return err
}

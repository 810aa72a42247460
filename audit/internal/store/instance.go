package store

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/tidemark-audit/tidemark/queries"
)

const (
	readWrite = "READ_WRITE"
	readOnly  = "READ_ONLY"

	idleConnections = 16

	// headerBytes is the start of a DuckDB file, which every checkpoint changes.
	headerBytes = 3 * 4096
)

// instance is DuckDB with one file attached. It can be replaced under the sql.DB that connects through it.
type instance struct {
	setUp string

	mu        sync.RWMutex
	connector *duckdb.Connector
	shut      bool
}

// Resolve follows a link to a database, since DuckDB keeps the log beside the file itself.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// attach opens the file from an instance in memory, so that its name cannot clash with a schema's.
// After the further settings it shuts the instance off from all other files and from the network.
func attach(ctx context.Context, path, mode string, settings ...string) (*Store, error) {
	absolute, err := filepath.Abs(Resolve(path))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(absolute)); err != nil {
		return nil, fmt.Errorf("the folder of the database %s does not exist: create it, or choose another --db", path)
	}
	if strings.Contains(absolute, "?") {
		return nil, fmt.Errorf("DuckDB cannot keep a database at %s, because of the question mark: choose another --db", absolute)
	}
	in := &instance{setUp: strings.Join(slices.Concat([]string{
		"SET GLOBAL TimeZone = 'UTC'",
		"SET GLOBAL Calendar = 'gregorian'",
		"SET temp_directory = " + queries.TextLiteral(absolute+".tmp"),
		// To read one table's rows DuckDB walks each row group that has any, so they are an eighth of its usual size.
		"ATTACH " + queries.TextLiteral(absolute) + " AS tidemark (TYPE duckdb, ROW_GROUP_SIZE 16384, " + mode + ")",
	}, settings, []string{"SET enable_external_access = false", "SET lock_configuration = true"}), ";")}
	switch err := in.start(ctx); {
	case err == nil:
	case strings.Contains(err.Error(), "Conflicting lock") || strings.Contains(err.Error(), "Could not set lock"):
		return nil, fmt.Errorf("the database %s %w", path, ErrLocked)
	case strings.Contains(err.Error(), "WAL"):
		return nil, fmt.Errorf("cannot open the database %s with its log: if you have just restored it, remove %s%s (%w)", path, absolute, walSuffix, err)
	default:
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	ready := func() error { return nil }
	s := &Store{db: sql.OpenDB(in), instance: in, path: absolute, writable: mode == readWrite, writesReady: ready, viewsMade: ready}
	s.db.SetMaxIdleConns(idleConnections)
	return s, nil
}

func (in *instance) start(ctx context.Context) error {
	const options = "?autoinstall_known_extensions=false&autoload_known_extensions=false&allow_community_extensions=false"
	ctx = context.WithoutCancel(ctx)
	var once sync.Once
	connector, err := duckdb.NewConnector(options, func(conn driver.ExecerContext) (err error) {
		once.Do(func() { _, err = conn.ExecContext(ctx, in.setUp, nil) })
		if err == nil {
			_, err = conn.ExecContext(ctx, "USE tidemark", nil)
		}
		return err
	})
	if err != nil {
		return err
	}
	first, err := connector.Connect(ctx)
	if err != nil {
		_ = connector.Close()
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.connector, in.shut = connector, false
	return first.Close()
}

// Connect implements driver.Connector.
func (in *instance) Connect(ctx context.Context) (driver.Conn, error) {
	in.mu.RLock()
	defer in.mu.RUnlock()
	if in.shut {
		return nil, errors.New("the audit database is being opened again, after a fatal error")
	}
	return in.connector.Connect(ctx)
}

// Driver implements driver.Connector.
func (*instance) Driver() driver.Driver { return duckdb.Driver{} }

// Close is called by the sql.DB.
func (in *instance) Close() (err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.connector != nil {
		err = in.connector.Close()
	}
	in.connector, in.shut = nil, true
	return err
}

// fatal reports whether DuckDB will refuse all further work.
func fatal(err error) bool {
	e, ok := errors.AsType[*duckdb.Error](err)
	return ok && (e.Type == duckdb.ErrorTypeFatal || e.Type == duckdb.ErrorTypeInternal || strings.Contains(e.Msg, "invalidated"))
}

// reopen replaces an instance that met a fatal error. What was committed comes back from the file and its log. The caller holds mu.
func (s *Store) reopen(ctx context.Context) (err error) {
	if !s.broken {
		return nil
	}
	s.instance.mu.Lock()
	s.instance.shut = true
	s.instance.mu.Unlock()
	_ = s.writer.Close()
	s.db.SetMaxIdleConns(0)
	defer s.db.SetMaxIdleConns(idleConnections)
	for deadline := time.Now().Add(10 * time.Second); s.db.Stats().OpenConnections > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) { // two instances on one file would ruin it
			return errors.New("it must be opened again, and a request is still reading it")
		}
	}
	_ = s.instance.Close()
	s.memory.clear() // without the lock, another process may write
	if err := s.instance.start(ctx); err != nil {
		return err
	}
	writer, err := s.db.Conn(ctx)
	if err == nil {
		s.writer, s.broken = writer, false
	}
	return err
}

// removeStillborn removes a database that was killed before it had a whole header. It held nothing, and DuckDB would refuse it.
func removeStillborn(path string, info os.FileInfo) (removed bool) {
	if info.Size() >= headerBytes || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	if syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}) != nil {
		return false // another process is creating it
	}
	start, err := io.ReadAll(io.LimitReader(f, headerBytes))
	ours := len(start) == 0 || (len(start)%4096 == 0 && len(start) < headerBytes && bytes.HasPrefix(start[8:], []byte("DUCK")))
	return err == nil && ours && os.Remove(path) == nil
}

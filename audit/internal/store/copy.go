package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidemark-audit/tidemark/queries"
)

const walSuffix = ".wal"

// Replica is a copy of the database that another process can open. The zero value is none yet.
type Replica struct {
	Path string

	stamp  string // of the file when it was copied
	writes int64
}

// copies is the folder of replicas and of backups in the making. It goes when the store is closed.
func (s *Store) copies() string { return s.path + ".copies" }

func (s *Store) newCopy() (string, error) {
	if err := os.MkdirAll(s.copies(), 0o700); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(s.copies(), "")
	return filepath.Join(folder, "copy.duckdb"), err
}

// Refresh brings a replica up to date, and reports whether that changed it. Nobody may be reading it.
// The file is copied only after a checkpoint, and otherwise just the log. A read-only store is its own replica.
func (s *Store) Refresh(r *Replica) (changed bool, err error) {
	if !s.writable {
		changed, r.Path = r.Path == "", s.path
		return changed, nil
	}
	if err := s.viewsMade(); err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Path != "" && r.writes == s.writes {
		return false, nil
	}
	if r.Path == "" {
		if r.Path, err = s.newCopy(); err != nil {
			return false, err
		}
	}
	if r.writes, err = s.writes, s.copyTo(r); err != nil {
		_ = os.RemoveAll(filepath.Dir(r.Path))
		*r = Replica{}
		return false, fmt.Errorf("cannot copy the database: %w", err)
	}
	return true, nil
}

// ownFile is never closed before DuckDB is, since closing any handle of a file gives up the process's lock on it.
func (s *Store) ownFile() (_ *os.File, err error) {
	if s.file == nil {
		if s.file, err = os.Open(s.path); err != nil {
			return nil, err
		}
	}
	_, err = s.file.Seek(0, io.SeekStart)
	return s.file, err
}

// copyTo is consistent because its caller holds mu, and only transactions write.
func (s *Store) copyTo(r *Replica) error {
	file, err := s.ownFile()
	if err != nil {
		return err
	}
	header := make([]byte, headerBytes)
	info, err := file.Stat()
	if _, unread := file.ReadAt(header, 0); err != nil || unread != nil {
		return errors.Join(err, unread)
	}
	if stamp := fmt.Sprint(sha256.Sum256(header), info.Size(), info.ModTime().UnixNano()); stamp != r.stamp {
		if err := writeFile(r.Path, file); err != nil {
			return err
		}
		r.stamp = stamp
	}
	_ = os.Remove(r.Path + walSuffix)
	log, err := os.Open(s.path + walSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(writeFile(r.Path+walSuffix, log), log.Close())
}

func writeFile(path string, from io.Reader) error {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// standalone hands use a copy of the database that is one file, with its log worked in.
func (s *Store) standalone(ctx context.Context, use func(*os.File) error) (err error) {
	var r Replica
	if r.Path, err = s.newCopy(); err != nil {
		return err
	}
	defer func() {
		if _ = os.RemoveAll(filepath.Dir(r.Path)); !s.writable {
			_ = os.Remove(s.copies())
		}
	}()
	s.mu.Lock()
	err = s.copyTo(&r)
	if s.mu.Unlock(); err != nil {
		return err
	}
	copied, err := attach(ctx, r.Path, readWrite, "CHECKPOINT tidemark")
	if err != nil {
		return err
	}
	if err := copied.Close(); err != nil {
		return err
	}
	file, err := os.Open(r.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return use(file)
}

// Backup writes the database as of one moment. Audits wait only while the file is copied on disk.
func (s *Store) Backup(ctx context.Context, w io.Writer) error {
	if err := s.viewsMade(); err != nil {
		return err
	}
	return s.standalone(ctx, func(file *os.File) error {
		_, err := io.Copy(w, file)
		return err
	})
}

// backUpFormat keeps the database as it is before a migration.
func (s *Store) backUpFormat(ctx context.Context, version int) error {
	kept := fmt.Sprintf("%s.format-%d", s.path, version)
	err := s.standalone(ctx, func(file *os.File) error {
		if err := file.Sync(); err != nil {
			return err
		}
		return os.Rename(file.Name(), kept)
	})
	if err != nil {
		return fmt.Errorf("it needs a migration, and could not first be backed up to %s: %w", kept, err)
	}
	return nil
}

// OpenForQueries opens a replica, to read it with half the cores and without spilling to disk.
func OpenForQueries(ctx context.Context, path string, memory int64) (*Store, error) {
	return attach(ctx, path, readOnly, fmt.Sprintf("SET memory_limit = '%d bytes'", memory), "SET temp_directory = ''", fmt.Sprintf("SET threads = %d", (runtime.NumCPU()+1)/2))
}

// ExportViews writes each view of a database as a Parquet file in a folder, whose path is absolute.
func ExportViews(ctx context.Context, path, folder string) error {
	s, err := attach(ctx, path, readOnly, "SET allowed_directories = ["+queries.TextLiteral(folder)+"]")
	if err != nil {
		return err
	}
	views, err := queries.All[string](ctx, s.db, "store/views")
	for i := 0; i < len(views) && err == nil; i++ {
		err = queries.Exec(ctx, s.db, "store/export_view", sql.Named("view", views[i]), sql.Named("path", filepath.Join(folder, views[i]+".parquet")))
	}
	return errors.Join(err, s.Close())
}

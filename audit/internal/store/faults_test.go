package store

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/queries"
)

func (s *Store) exec(ctx context.Context, statements string) error {
	return s.Write(ctx, func(ctx context.Context, db queries.DB) error {
		_, err := db.ExecContext(ctx, statements)
		return err
	})
}

// withoutRoom has every write beyond a file's first bytes fail, in the whole process.
func withoutRoom(t *testing.T, fn func()) {
	signal.Ignore(syscall.SIGXFSZ)
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1, Max: usual.Max}))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	fn()
}

func TestAfterAFatalErrorTheDatabaseIsOpenedAgain(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "audit.duckdb"))
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	db := s.DB()
	const add = "INSERT INTO store.reported_weeks VALUES (now())"
	require.NoError(t, s.exec(t.Context(), add))
	withoutRoom(t, func() { _, err = db.ExecContext(t.Context(), "CHECKPOINT") })
	require.True(t, fatal(err), err)

	require.ErrorContains(t, s.exec(t.Context(), add), "invalidated")
	require.Error(t, s.Trouble())
	require.NoError(t, s.exec(t.Context(), add))
	require.Error(t, s.Trouble(), "until an audit goes on record")
	require.NoError(t, s.SaveRun(t.Context(), &History{ID: 1}, Run{}, nil))
	require.NoError(t, s.Trouble())
	var rows int
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM store.reported_weeks").Scan(&rows))
	require.Equal(t, 2, rows)
}

func TestADatabaseThatWasKilledAtBirthIsMadeAgain(t *testing.T) {
	path := database(t, "SELECT 1")
	for _, length := range []int64{8192, 0} {
		require.NoError(t, os.Truncate(path, length))
		s, err := Open(t.Context(), path)
		require.NoError(t, err)
		require.NoError(t, s.exec(t.Context(), "FROM commits"))
		require.NoError(t, s.Close())
	}
}

func TestANewerDatabaseKeepsItsLog(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "audit.duckdb"))
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	require.NoError(t, s.exec(t.Context(), "UPDATE store.format SET version = 99"))
	var killed Replica
	_, err = s.Refresh(&killed)
	require.NoError(t, err)
	_, err = Open(t.Context(), killed.Path)
	require.ErrorContains(t, err, "a newer Tidemark wrote it")
	require.FileExists(t, killed.Path+walSuffix)

	require.NoError(t, os.Remove(killed.Path))
	_, err = Open(t.Context(), killed.Path)
	require.ErrorContains(t, err, "the log of a database that is gone")
}

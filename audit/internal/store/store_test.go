package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

func TestGoAndSQLAgreeOnTheBuckets(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "it's a store #100%.duckdb"))
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	rows, err := s.DB().QueryContext(t.Context(), "FROM store.buckets ORDER BY bucket")
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	var edges []int64
	var end int64
	for rows.Next() {
		var bucket uint16
		var lower, upper int64
		require.NoError(t, rows.Scan(&bucket, &lower, &upper))
		require.Equal(t, [3]int64{end, int64(bucket), int64(bucket)}, [3]int64{lower, int64(facts.Bucket(lower)), int64(facts.Bucket(upper - 1))})
		require.LessOrEqual(t, float64(upper-lower)/2, max(1, 0.02*float64(lower)))
		edges, end = append(edges, lower), upper
	}
	require.NoError(t, rows.Err())
	require.Len(t, edges, facts.BucketCount)
	require.Subset(t, edges, []int64{0, 60, 300, 900, 3600, 21600, 86400})
}

// database makes a file by running statements in a new audit database.
func database(t *testing.T, statements string) string {
	path := filepath.Join(t.TempDir(), "store.duckdb")
	s, err := Open(t.Context(), path)
	require.NoError(t, err)
	_, err = s.DB().ExecContext(t.Context(), statements)
	require.NoError(t, err)
	s.created = false
	require.NoError(t, s.Close())
	return path
}

func TestWhatIsNotOursOrIsNewerIsRefusedUntouched(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.csv")
	require.NoError(t, os.WriteFile(notes, []byte("a,b\n1,2\n"), 0o600))
	for path, want := range map[string]string{
		database(t, "UPDATE store.format SET version = 99"): "a newer Tidemark wrote it",
		database(t, "DROP TABLE store.format"):              "not Tidemark's",
		notes:                                               "cannot open the database",
	} {
		before, err := os.ReadFile(path)
		require.NoError(t, err)
		_, err = Open(t.Context(), path)
		require.ErrorContains(t, err, want)
		_, err = OpenReadOnly(t.Context(), path)
		require.ErrorContains(t, err, want)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, before, after)
	}
}

func TestViewsOfAnotherBuildAreMadeAnew(t *testing.T) {
	s, err := OpenReadOnly(t.Context(), database(t, "UPDATE store.format SET views = 'older'; DROP VIEW commits"))
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	require.ErrorIs(t, s.DB().QueryRowContext(t.Context(), "FROM commits").Scan(), sql.ErrNoRows)
}

func TestADatabaseThatWasNeverWrittenToIsNotLeftBehind(t *testing.T) {
	folder := t.TempDir()
	s, err := Open(t.Context(), filepath.Join(folder, "audit.duckdb"))
	require.NoError(t, err)
	require.NoError(t, s.Close())
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)
}

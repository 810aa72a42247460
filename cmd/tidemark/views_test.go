package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit"
)

func TestTheManualDescribesEveryColumnOfEveryView(t *testing.T) {
	auditor, err := audit.Open(t.Context(), filepath.Join(t.TempDir(), "audit.duckdb"))
	require.NoError(t, err)
	defer func() { require.NoError(t, auditor.Close()) }()
	rows, err := auditor.DB().QueryContext(t.Context(),
		"SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = current_database() AND schema_name = 'main' AND NOT internal")
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	manual, columns := readDocs(t, "views.md"), 0
	for ; rows.Next(); columns++ {
		var view, column string
		require.NoError(t, rows.Scan(&view, &column))
		_, section, _ := strings.Cut(manual, "\n## "+view+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		require.True(t, column == "table_name" || strings.Contains(section, "`"+column+"`"), "%s.%s", view, column)
	}
	require.NoError(t, rows.Err())
	require.Positive(t, columns)
}

package queries

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// ErrNotAQuery refuses what is not one query.
var ErrNotAQuery = errors.New("give one query, such as SELECT, FROM, DESCRIBE or SHOW TABLES: no other statement is taken, and the audit database cannot be changed with SQL")

// AdHoc gives up to maxRows of a user's query, for package sandbox. It goes through DuckDB's query(), which takes one
// SELECT and refuses a WITH that writes, and may call only harmless table functions.
func AdHoc(ctx context.Context, db *sql.DB, query string, maxRows int64) (*Result, error) {
	return run(ctx, db, "query($query) LIMIT $rows", Args{sql.Named("query", query), sql.Named("rows", maxRows)}, func(conn *sql.Conn) (names []string, _ error) {
		if err := vet(ctx, conn, query); err != nil {
			return nil, err
		}
		err := conn.Raw(func(raw any) (err error) {
			names, err = bind(raw.(*duckdb.Conn), query)
			return err
		})
		return names, err
	})
}

// Other table functions change settings, write logs, or open the database's own
// files, which stay reachable with external access off.
var harmless = []string{"range", "generate_series", "unnest", "repeat", "json_each", "json_tree", "duckdb_columns", "duckdb_views", "duckdb_functions"}

// These views and scalar functions show settings and paths, or bind SQL that was not looked at.
var revealing = []string{
	"duckdb_databases", "duckdb_logs", "pragma_database_list", "pg_settings", "current_setting", "getenv", "json_serialize_plan", "write_log",
}

// DuckDB takes the table audit.duckdb for a file of that name.
var databaseEndings = []string{"duckdb", "ddb", "db"}

// vet looks at what a query reads from, before it is even bound.
func vet(ctx context.Context, conn *sql.Conn, query string) error {
	sources, err := All[struct{ Kind, Name string }](ctx, conn, "read/sources", sql.Named("query", query))
	for _, s := range sources {
		switch {
		case s.Kind == "refused":
			return ErrNotAQuery
		case slices.Contains(revealing, strings.ToLower(s.Name)):
			return fmt.Errorf("%s is not allowed: a query can read only the audit's views", s.Name)
		case s.Kind == "function" && !slices.Contains(harmless, strings.ToLower(s.Name)):
			return fmt.Errorf("the table function %s is not allowed: a query can read only the audit's views", s.Name)
		case s.Kind == "table" && (strings.ContainsAny(s.Name, `/\.`) || slices.Contains(databaseEndings, strings.ToLower(s.Name))):
			return fmt.Errorf("%q is not a view: a query cannot read files", s.Name)
		}
	}
	return err
}

// bind checks a query without running it, which gives its errors their position
// and its columns their own names, even if two are alike.
func bind(conn *duckdb.Conn, query string) ([]string, error) {
	prepared, err := conn.Prepare(query)
	if fromDuckDB, ok := errors.AsType[*duckdb.Error](err); ok {
		return nil, fromDuckDB
	} else if err != nil {
		return nil, ErrNotAQuery
	}
	statement := prepared.(*duckdb.Stmt)
	defer func() { _ = statement.Close() }()
	if kind, err := statement.StatementType(); err != nil || kind != duckdb.STATEMENT_TYPE_SELECT {
		return nil, ErrNotAQuery
	}
	if statement.NumInput() > 0 {
		return nil, errors.New("the query has a parameter: write its value in")
	}
	count, err := statement.ColumnCount()
	names := make([]string, max(0, count))
	for i := 0; i < count && err == nil; i++ {
		names[i], err = statement.ColumnName(i)
	}
	return names, err
}

package store

import (
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

// loader appends rows to tables within the writer's transaction. It keeps the first error.
type loader struct {
	conn      driver.Conn
	appenders map[string]*duckdb.Appender
	err       error
}

// load runs fn with a loader, and flushes what it appended.
func (s *Store) load(fn func(*loader)) error {
	s.appended = true
	return s.writer.Raw(func(conn any) error {
		l := loader{conn: conn.(driver.Conn), appenders: map[string]*duckdb.Appender{}}
		fn(&l)
		for _, a := range l.appenders {
			l.err = errors.Join(l.err, a.Close())
		}
		return l.err
	})
}

// store appends to a table of the store; stage to a temporary one.
func (l *loader) store(table string, row ...driver.Value) { l.append("tidemark", "store", table, row) }
func (l *loader) stage(table string, row ...driver.Value) { l.append("temp", "main", table, row) }

func (l *loader) append(catalog, schema, table string, row []driver.Value) {
	if l.err != nil {
		return
	}
	a := l.appenders[table]
	if a == nil {
		if a, l.err = duckdb.NewAppender(l.conn, catalog, schema, table); l.err != nil {
			return
		}
		l.appenders[table] = a
	}
	if err := a.AppendRow(row...); err != nil {
		l.err = fmt.Errorf("%s: %w", table, err)
	}
}

func amount(a facts.Amount) driver.Value {
	if !a.Valid {
		return nil
	}
	return duckdb.Decimal{Width: 38, Scale: facts.AmountScale, Value: a.Decimal.Shift(facts.AmountScale).BigInt()}
}

// unless gives NULL in place of one value.
func unless[T comparable](value, null T) driver.Value {
	if value == null {
		return nil
	}
	return value
}

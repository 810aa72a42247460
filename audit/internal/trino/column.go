package trino

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/datafile"
	"github.com/tidemark-audit/tidemark/audit/internal/lake"
)

// column is a field under a name of the statement's own. Its methods are for the templates.
type column struct {
	Name string
	Cut  int // how much of a long value is wanted; 0 for all

	field *lake.Field
	as    string // its type, if not that in sqlTypes
	zone  *time.Location
}

// The session's zone is UTC, so a timestamp that has none keeps its number.
var sqlTypes = map[lake.Kind]string{
	lake.Boolean: "boolean", lake.Int: "bigint", lake.Long: "bigint", lake.Float: "double", lake.Double: "double", lake.Date: "date", lake.Time: "time(6)",
	lake.Timestamp: "timestamp(6) with time zone", lake.TimestampTZ: "timestamp(6) with time zone",
	lake.TimestampNanos: "timestamp(9) with time zone", lake.TimestampTZNanos: "timestamp(9) with time zone",
	lake.String: "varchar", lake.UUID: "uuid", lake.Binary: "varbinary",
}

// reference names a field as a snapshot's schema does, which is how time travel sees it.
func reference(schema *lake.Schema, id int) string {
	if f := schema.Field(id); f != nil {
		return name(schema.Parts(f)...)
	}
	return "NULL"
}

func (c column) in(schema *lake.Schema) string {
	return fmt.Sprintf("CAST(%s AS %s)", reference(schema, c.field.ID), cmp.Or(c.as, sqlTypes[c.field.Kind], fmt.Sprintf("decimal(38, %d)", c.field.Scale)))
}

func (c column) IsText() bool      { return c.field.Kind == lake.String }
func (c column) IsBinary() bool    { return c.field.Kind == lake.Binary }
func (c column) IsEpoch() bool     { return c.field.Kind == lake.Int || c.field.Kind == lake.Long }
func (c column) IsDate() bool      { return c.field.Kind == lake.Date }
func (c column) IsTimestamp() bool { return c.field.Kind.IsTime() && !c.IsDate() }
func (c column) Earliest() int64   { return int64(chrono.Earliest) }
func (c column) Latest() int64     { return int64(chrono.Latest) }
func (c column) Wall() offsets     { return offsetsAt(c.Name+"_read", c.zone, true) }

func (c column) Zoneless() bool {
	k := c.field.Kind
	return c.zone != time.UTC && (k == lake.Date || k == lake.Timestamp || k == lake.TimestampNanos || k == lake.String)
}

func (c column) TicksToMilli() int {
	if c.field.Kind == lake.TimestampNanos || c.field.Kind == lake.TimestampTZNanos {
		return 1_000_000
	}
	return 1000
}

// valueOf reads what the template "text" wrote.
func valueOf(text sql.NullString, f *lake.Field) (v lake.Value, _ error) {
	ok := true
	if text.Valid && f.Kind.IsTime() {
		n, err := strconv.ParseInt(text.String, 10, 64)
		v, ok = lake.Value{Present: true, Int: n}, err == nil
	} else if text.Valid {
		v, ok = datafile.ParseValue(text.String, f)
	}
	if !ok {
		return v, fmt.Errorf("it gave %.100q for the column %s, which is not a %s", text.String, f.Path, f.Type)
	}
	return v, nil
}

// CanSee reports whether time travel to a snapshot shows each column that has a default. The others are null where they are missing.
func CanSee(table *lake.Metadata, snapshot *lake.Snapshot) bool {
	then := table.SchemaOf(snapshot)
	return !slices.ContainsFunc(table.Schema().Fields, func(f *lake.Field) bool {
		return len(f.Default) > 0 && string(f.Default) != "null" && then.Field(f.ID) == nil
	})
}

// CanCompare reports whether rows under two schemas fit in one UNION: no list or map has changed its shape.
func CanCompare(newer, older *lake.Schema) bool {
	return !slices.ContainsFunc(newer.Fields, func(f *lake.Field) bool {
		was := older.Field(f.ID)
		return was != nil && (f.Repeated || f.Kind != lake.Struct) &&
			!slices.EqualFunc(f.Children, was.Children, func(a, b *lake.Field) bool { return a.ID == b.ID })
	})
}

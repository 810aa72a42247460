package queries

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// In the types of this package, a nil number or an Amount that is not Valid was
// not measured, and an empty InexactReason means exact.

// Amount is a sum of a table's amount column.
type Amount = decimal.NullDecimal

// Strings is a list of text.
type Strings []string

// Scan implements sql.Scanner.
func (s *Strings) Scan(src any) error {
	items, ok := src.([]any)
	if !ok && src != nil {
		return fmt.Errorf("cannot read a %T as a list", src)
	}
	*s = make(Strings, len(items))
	for i, item := range items {
		(*s)[i], _ = item.(string)
	}
	return nil
}

// The states of a table.
const (
	Healthy  = "healthy"
	LateData = "late data"
	Stalled  = "stalled"
	Quiet    = "quiet"
	Unknown  = "unknown"
)

// Table is a row of the view "tables".
type Table struct {
	Name, Owner, State, StateReason string

	WatermarkSource         string
	WatermarkEstimated      bool
	Watermark, FinalThrough chrono.Instant
	WatermarkLagSeconds     *float64

	Commits, ArrivedRows, LateRows, LateRemovedRows, LatePartitions, LateRecords *int64
	BackfillRows, NullTimeRows, FutureRows, UnauditedRows, UnmeasuredRows        *int64
	LateAmount, LateRemovedAmount                                                Amount
	LateShare                                                                    *float64
	Percentiles
	OpenIncidents int64

	FirstCommitAt, LastCommitAt, LastRowsAt, AuditedAt chrono.Instant

	InexactReason string
	Notices       Strings
	Location      string
	Retired       bool
}

// Percentiles is the usual three of a lateness.
type Percentiles struct {
	P50 *float64 `db:"p50_seconds"`
	P95 *float64 `db:"p95_seconds"`
	P99 *float64 `db:"p99_seconds"`
}

// Tables returns all tables, those with problems first.
func Tables(ctx context.Context, db DB) ([]Table, error) {
	return All[Table](ctx, db, "read/tables", sql.Named("name", ""))
}

// TableNamed returns one table, or sql.ErrNoRows.
func TableNamed(ctx context.Context, db DB, name string) (Table, error) {
	if name == "" {
		return Table{}, sql.ErrNoRows
	}
	return One[Table](ctx, db, "read/tables", sql.Named("name", name))
}

// Setting is a row of the view "table_settings".
type Setting struct{ Setting, Value, Origin string }

// Settings is what is in force for a table.
type Settings []Setting

// Of returns one setting; it has no Origin if it is not set.
func (s Settings) Of(key string) Setting {
	for _, setting := range s {
		if setting.Setting == key {
			return setting
		}
	}
	return Setting{Setting: key}
}

// Zone returns the zone of the table's windows.
func (s Settings) Zone() *time.Location {
	if zone, err := chrono.ParseZone(s.Of("timezone").Value); err == nil {
		return zone
	}
	return time.UTC
}

// SettingsOf returns the settings of a table.
func SettingsOf(ctx context.Context, db DB, table string) (Settings, error) {
	return All[Setting](ctx, db, "read/settings", sql.Named("name", table))
}

// Split is a row of the view "lateness_by".
type Split struct {
	Column                string
	Value                 *string
	Pooled                bool
	ArrivedRows, LateRows int64
	Percentiles
	InexactReason string
}

// Label names the value for people.
func (s Split) Label() string {
	switch {
	case s.Pooled:
		return "(lighter values, pooled)"
	case s.Value == nil:
		return "(null)"
	default:
		return *s.Value
	}
}

// Splits returns the values of each --by column that have the most late rows.
func Splits(ctx context.Context, db DB, table string, limit int) ([]Split, error) {
	return All[Split](ctx, db, "read/splits", sql.Named("name", table), sql.Named("limit", limit))
}

// Incident is a row of the view "incidents".
type Incident struct {
	Kind                            string
	SnapshotID                      *int64
	WindowStart, StartedAt, EndedAt chrono.Instant
	Detail                          string
}

// Incidents returns a table's open incidents, and then its latest.
func Incidents(ctx context.Context, db DB, table string, limit int) ([]Incident, error) {
	return All[Incident](ctx, db, "read/incidents", sql.Named("name", table), sql.Named("limit", limit))
}

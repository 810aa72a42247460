package queries

import (
	"context"
	"database/sql"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Partition is a row of the view "partitions".
type Partition struct {
	WindowStart, WindowEnd, FinalizedAt, LastChangedAt                chrono.Instant
	ArrivedRows, LateRows, LateRemovedRows, LateRecords, BackfillRows int64
	LateNetAmount                                                     Amount
	Completeness                                                      *float64
	InexactReason                                                     string
}

func within(table string, starts chrono.Span, limit int) Args {
	return Args{sql.Named("name", table), sql.Named("from", starts.Start), sql.Named("until", starts.End), sql.Named("limit", limit)}
}

// Partitions returns the latest partitions of a table among those that start in a span.
func Partitions(ctx context.Context, db DB, table string, starts chrono.Span, limit int) ([]Partition, error) {
	return All[Partition](ctx, db, "read/partitions", append(within(table, starts, limit), sql.Named("most_changed", false))...)
}

// MostChanged returns the final partitions of a table that changed most.
func MostChanged(ctx context.Context, db DB, table string, limit int) ([]Partition, error) {
	return All[Partition](ctx, db, "read/partitions", append(within(table, chrono.Always, limit), sql.Named("most_changed", true))...)
}

// Record is a row of the view "late_records".
type Record struct {
	Key                               string
	EventTime, ArrivedAt, WindowStart chrono.Instant
	Amount                            Amount
	SnapshotID                        int64
	FilePath                          string
	FilePosition                      int64
}

// Records returns the late records of the partitions that start in a span, latest first.
func Records(ctx context.Context, db DB, table string, starts chrono.Span, offset, limit int) ([]Record, error) {
	return All[Record](ctx, db, "read/late_records", append(within(table, starts, limit), sql.Named("offset", offset))...)
}

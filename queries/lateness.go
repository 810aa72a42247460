package queries

import (
	"context"
	"database/sql"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Bucket is a bucket of a table's lateness histogram, over all its periods.
type Bucket struct{ LowerSeconds, Rows int64 }

// Histogram returns the buckets of a table that have rows, in order.
func Histogram(ctx context.Context, db DB, table string) ([]Bucket, error) {
	return All[Bucket](ctx, db, "read/histogram", sql.Named("name", table))
}

// Lag is the watermark lag at a commit.
type Lag struct {
	At      chrono.Instant
	Seconds float64
}

// Lags returns a table's watermark lag over time, in at most that many points, none of its peaks lost.
func Lags(ctx context.Context, db DB, table string, points int) ([]Lag, error) {
	return All[Lag](ctx, db, "read/lag", sql.Named("name", table), sql.Named("points", points))
}

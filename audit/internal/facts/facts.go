// Package facts holds what an audit measures. No fact depends on the watermark
// or the grace, so history can be judged again without reading a file.
package facts

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Unknown stands for a count that was not measured.
const Unknown int64 = -1

// AmountScale is how many decimal places of an amount are stored.
const AmountScale = 12

// Amount is a sum of the amount column; it is not Valid where it was not measured.
type Amount = decimal.NullDecimal

// Header is the part of a commit's facts that the watermark is worked out from.
type Header struct {
	Seq        int32 // counts a table's commits as they were recorded; parents come first
	SnapshotID int64
	Follows    int64 // the snapshot before it on record: its parent, unless there is a gap
	Sequence   int64 // Iceberg's sequence number; 0 in format v1
	ArrivedAt  chrono.Instant
	Operation  string
	Summary    map[string]string

	// AfterUnread says that the table had history just before this commit which
	// was never read: it is the first after a gap, or the first on record of a
	// table that is older.
	AfterUnread bool

	FileRows    int64 // in the table's data files after the commit, or Unknown
	ArrivedRows int64
	Newest      chrono.Instant // the latest time among its rows, future rows aside
	NewestExact bool
	Doubt       string // why its counts are not exact
}

// Commit is everything measured of one commit.
type Commit struct {
	Header
	CountedBy string // how its rows were counted

	RemovedRows     int64
	EqualityDeletes int64
	UnauditedRows   int64
	NullTimeRows    int64 // or Unknown
	FutureRows      int64 // or Unknown
	UnmeasuredRows  int64 // arrived rows whose lateness was not read

	Lateness Histogram
	Changes  []Change
	Doubts   []Doubt
	Splits   []Split
	Records  []Record
}

// Change is what a commit did to one partition.
type Change struct {
	Window                       chrono.Span
	ArrivedRows, RemovedRows     int64
	ArrivedAmount, RemovedAmount Amount

	// Spread says that Window covers several partitions, and that the rows could
	// not be placed more closely.
	Spread bool

	// LastAt is when the last of the changes came that were rolled up into this one, or 0.
	LastAt chrono.Instant
}

// Doubt marks the partitions in a span as not exact.
type Doubt struct {
	Span    chrono.Span
	Reason  string
	IfFinal bool // only those that were final before the commit
}

// Split is the share of a commit's arrived rows that has one value in a column.
type Split struct {
	Column  string
	Value   *string // nil for null, and for the pool
	Pooled  bool    // stands for all the values that have no Split of their own
	Partial bool    // some rows with this value may be in the pool

	Rows       int64
	WindowEnds []chrono.Instant
	WindowRows []int64
	Lateness   Histogram
}

// Record is a row that arrived in a partition that may have been final.
type Record struct {
	Window    chrono.Span
	EventTime chrono.Instant
	Key       string // a JSON object
	Amount    Amount
	File      string
	Position  int64 // or Unknown
}

// Reading is a value of a watermark that is not in a summary: a change of a table
// property, the lowest value of a column in a commit, or a sign-off.
type Reading struct {
	Key      string
	At       chrono.Instant // when its metadata file was written
	Head     int64          // the branch's snapshot in that file
	WithHead bool           // Head was committed in that same file
	Value    string

	// BlindSince is set where metadata files before this one were gone: the
	// property may have changed at any time since then.
	BlindSince chrono.Instant
}

// WithCommit is the reading that came with a commit. It is empty if the value is None.
func WithCommit(key string, snapshotID int64, at, value chrono.Instant) Reading {
	r := Reading{Key: key, At: at, Head: snapshotID, WithHead: true, BlindSince: chrono.None}
	if value.Known() {
		r.Value = value.Time().Format(time.RFC3339Nano)
	}
	return r
}

// SignOff is a person's word that a table, as of the commit Head, is complete through a time.
type SignOff struct {
	At, Through chrono.Instant
	Head        int64
	By, Note    string
	Fallen      bool // Head was rolled back, as far as the record last knew
}

// Reading is the sign-off as a value of the manual watermark. It counts from after its commit.
func (s SignOff) Reading() Reading {
	r := WithCommit("", s.Head, s.At, s.Through)
	r.WithHead = false
	return r
}

// Rollback is a move of the branch that abandoned commits.
type Rollback struct {
	At       chrono.Instant
	From, To int64
}

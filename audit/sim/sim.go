// Package sim writes real Iceberg tables with a history of its caller's choosing,
// and keeps a ledger of what each commit was meant to do. It feeds the demo and
// the tests, and shares no code with the audit's reader.
//
// iceberg-go commits by the wall clock, so the simulator uses only its manifest
// writers, and writes table metadata itself.
package sim

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Row is a row of every simulated table.
type Row struct {
	ID        int64
	EventTime chrono.Instant // None for null
	Region    string
	Cents     int64          // the column "amount"
	ChangedAt chrono.Instant // the column "changed_at"
}

// The field ids of the columns.
const (
	idField = iota + 1
	eventTimeField
	regionField
	amountField
	changedAtField
)

// Options shapes a table. The zero value is format v2, unpartitioned, in Parquet.
type Options struct {
	Version int

	// Partition is hour or day, of the event time, or region.
	Partition string

	// TimeType is the type of the event time: timestamptz (the default),
	// timestamp, timestamptz_ns, date, long (milliseconds) or string.
	TimeType string

	// Format is PARQUET, AVRO or ORC. An ORC file has true manifest entries, but no content.
	Format string

	NoStats bool // manifests carry no bounds and no null counts
	Zstd    bool // for Parquet, in place of Snappy

	// NoLedger keeps no row in memory, so that a table can be large. It then cannot Delete or Compact.
	NoLedger bool

	// MergeAt is how many manifests a snapshot may have before they are merged. The default is 100.
	MergeAt int

	// Batched leaves it to the caller to Publish, since a metadata file for each
	// of thousands of commits takes long.
	Batched bool

	// Location is what the table records of itself, if it is to be copied from its folder to there.
	Location string

	Properties map[string]string
	Seed       uint64
}

// Table is a table being written. Its methods keep the first error, for Publish and Err.
type Table struct {
	Options
	Folder string

	uuid      uuid.UUID
	random    *rand.Rand
	schema    *iceberg.Schema
	spec      iceberg.PartitionSpec
	snapshots []*Snapshot // that have not expired
	refs      map[string]*Snapshot
	sequence  int64
	nextRowID int64
	files     int
	updated   chrono.Instant
	log       []logEntry
	published []logEntry
	version   int
	err       error
}

// Snapshot is a snapshot, with the ledger of what it was meant to do.
type Snapshot struct {
	ID      int64
	Parent  *Snapshot
	At      chrono.Instant
	Summary map[string]string

	// ArrivedAt is when it first reached main, or None.
	ArrivedAt chrono.Instant

	Arrived, Removed []Row

	// Untraced is the rows that it dropped from their files after equality
	// deletes had deleted them.
	Untraced []Row

	sequence   int64
	firstRowID int64
	addedRows  int64
	list       string
	manifests  []*manifest
}

// Create starts a table in a folder, at a time.
func Create(folder string, at chrono.Instant, options Options) *Table {
	t := &Table{Options: options, uuid: uuid.New(), random: rand.New(rand.NewPCG(options.Seed, uint64(at))), refs: map[string]*Snapshot{}}
	t.Version, t.MergeAt = cmp.Or(t.Version, 2), cmp.Or(t.MergeAt, 100)
	t.TimeType, t.Format = cmp.Or(t.TimeType, "timestamptz"), cmp.Or(t.Format, "PARQUET")
	t.Properties = map[string]string{}
	maps.Copy(t.Properties, options.Properties)
	t.Folder, t.err = filepath.Abs(folder)
	t.Location = cmp.Or(t.Location, t.Folder)
	for _, sub := range []string{"data", "metadata"} {
		t.keep(os.MkdirAll(filepath.Join(t.Folder, sub), 0o750))
	}
	t.define()
	t.changed(at)
	return t
}

var timeTypes = map[string]iceberg.Type{
	"timestamptz": iceberg.PrimitiveTypes.TimestampTz, "timestamp": iceberg.PrimitiveTypes.Timestamp,
	"timestamptz_ns": iceberg.PrimitiveTypes.TimestampTzNs, "date": iceberg.PrimitiveTypes.Date,
	"long": iceberg.PrimitiveTypes.Int64, "string": iceberg.PrimitiveTypes.String,
}

const partitionField = 1000

func (t *Table) define() {
	t.schema = iceberg.NewSchemaWithIdentifiers(0, []int{idField},
		iceberg.NestedField{ID: idField, Name: "id", Type: iceberg.PrimitiveTypes.Int64, Required: true},
		iceberg.NestedField{ID: eventTimeField, Name: "event_time", Type: timeTypes[t.TimeType]},
		iceberg.NestedField{ID: regionField, Name: "region", Type: iceberg.PrimitiveTypes.String, Required: true},
		iceberg.NestedField{ID: amountField, Name: "amount", Type: iceberg.DecimalTypeOf(12, 2), Required: true},
		iceberg.NestedField{ID: changedAtField, Name: "changed_at", Type: iceberg.PrimitiveTypes.TimestampTz, Required: true},
	)
	field := iceberg.PartitionField{SourceIDs: []int{eventTimeField}, FieldID: partitionField, Name: "event_time_" + t.Partition}
	switch t.Partition {
	case "hour":
		field.Transform = iceberg.HourTransform{}
	case "day":
		field.Transform = iceberg.DayTransform{}
	case "region":
		field.SourceIDs, field.Name, field.Transform = []int{regionField}, "region", iceberg.IdentityTransform{}
	default:
		t.spec = iceberg.NewPartitionSpec()
		return
	}
	t.spec = iceberg.NewPartitionSpec(field)
}

func (t *Table) keep(err error) {
	if t.err == nil {
		t.err = err
	}
}

// UUID is the table's identity.
func (t *Table) UUID() string { return t.uuid.String() }

// Err returns the first error that writing the table met.
func (t *Table) Err() error { return t.err }

// Head returns the newest snapshot of main, or nil.
func (t *Table) Head() *Snapshot { return t.refs[mainBranch] }

// Snapshots returns those that have not expired, oldest first.
func (t *Table) Snapshots() []*Snapshot { return t.snapshots }

func (t *Table) newPath(folder, suffix string) string {
	t.files++
	return fmt.Sprintf("%s/%s/%s-%06d%s", t.Location, folder, t.uuid.String()[:8], t.files, suffix)
}

// local returns where the file with a recorded path lies.
func (t *Table) local(path string) string { return t.Folder + strings.TrimPrefix(path, t.Location) }

func (t *Table) write(path string, data []byte) { t.keep(os.WriteFile(t.local(path), data, 0o600)) }

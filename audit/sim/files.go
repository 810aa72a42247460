package sim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/puffin"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// The field ids of a position delete file.
const (
	pathField     = 2147483546
	positionField = 2147483545
)

// partition is a file's partition value.
type partition struct {
	null   bool
	number int32
	region string
}

func (t *Table) partitionOf(row Row) partition {
	switch {
	case t.Partition == "":
		return partition{}
	case t.Partition == "region":
		return partition{region: row.Region}
	case !row.EventTime.Known():
		return partition{null: true}
	case t.Partition == "hour":
		return partition{number: int32(row.EventTime.Time().Truncate(time.Hour).Unix() / 3600)}
	default:
		return partition{number: int32(days(row.EventTime))}
	}
}

func days(t chrono.Instant) int64 { return t.Time().Truncate(24*time.Hour).Unix() / 86400 }

// byPartition groups rows, in the order in which their partitions first occur.
func (t *Table) byPartition(rows []Row) (groups [][]Row) {
	index := map[partition]int{}
	for _, row := range rows {
		p := t.partitionOf(row)
		if _, ok := index[p]; !ok {
			index[p], groups = len(groups), append(groups, nil)
		}
		groups[index[p]] = append(groups[index[p]], row)
	}
	return groups
}

// add writes a file, and describes it for a manifest.
func (e *edit) add(f *file, content iceberg.ManifestEntryContent, format string, data []byte, count int, describe func(*iceberg.DataFileBuilder)) {
	path := e.newPath("data", "."+strings.ToLower(format))
	e.write(path, data)
	values := map[int]any{} // as iceberg-go takes them
	switch {
	case e.Partition == "":
	case f.partition.null:
		values[partitionField] = nil
	case e.Partition == "region":
		values[partitionField] = f.partition.region
	case e.Partition == "day":
		values[partitionField] = iceberg.Date(f.partition.number)
	default:
		values[partitionField] = f.partition.number
	}
	b, err := iceberg.NewDataFileBuilder(e.spec, content, path, iceberg.FileFormat(format), values, nil, nil, int64(count), int64(len(data)))
	if e.keep(err); err == nil {
		describe(b)
		f.DataFile, e.added = b.Build(), append(e.added, f)
	}
}

func (e *edit) writeData(rows []Row) (files []*file) {
	for _, group := range e.byPartition(rows) {
		f, columns := &file{partition: e.partitionOf(group[0]), rows: group}, e.columnsOf(group)
		e.add(f, iceberg.EntryContentData, e.Format, e.encode(columns), len(group), func(b *iceberg.DataFileBuilder) {
			if !e.NoStats {
				describeTimes(b, columns[eventTimeField-1], columns[changedAtField-1])
			}
		})
		files = append(files, f)
	}
	return files
}

func describeTimes(b *iceberg.DataFileBuilder, columns ...column) {
	nulls, lower, upper := map[int]int64{}, map[int][]byte{}, map[int][]byte{}
	for _, c := range columns {
		nulls[c.id] = int64(len(c.present) - len(c.numbers) - len(c.texts))
		if len(c.numbers) == 0 {
			continue
		}
		size := 8
		if c.typ == "date" {
			size = 4
		}
		lower[c.id] = binary.LittleEndian.AppendUint64(nil, uint64(slices.Min(c.numbers)))[:size]
		upper[c.id] = binary.LittleEndian.AppendUint64(nil, uint64(slices.Max(c.numbers)))[:size]
	}
	b.NullValueCounts(nulls).LowerBoundValues(lower).UpperBoundValues(upper)
}

func (e *edit) writeEqualityDeletes(rows []Row) {
	for _, group := range e.byPartition(rows) {
		f := &file{partition: e.partitionOf(group[0]), ids: map[int64]bool{}}
		for _, row := range group {
			f.ids[row.ID] = true
		}
		e.add(f, iceberg.EntryContentEqDeletes, e.Format, e.encode(e.columnsOf(group)[:1]), len(group), func(b *iceberg.DataFileBuilder) {
			b.EqualityFieldIDs([]int{idField})
		})
	}
}

func (e *edit) deletePositions(data *file, positions []int) {
	if len(positions) == 0 || data.DataFile == nil {
		return
	}
	slices.Sort(positions)
	f := &file{partition: data.partition, positions: map[*file][]int{data: positions}}
	if e.Version >= 3 {
		e.writeDeletionVector(f, data.FilePath(), positions)
		return
	}
	paths, numbers := column{id: pathField, name: "file_path", typ: "string"}, column{id: positionField, name: "pos", typ: "long"}
	for _, position := range positions {
		paths.texts, numbers.numbers = append(paths.texts, data.FilePath()), append(numbers.numbers, int64(position))
	}
	e.add(f, iceberg.EntryContentPosDeletes, e.Format, e.encode([]column{paths, numbers}), len(positions), func(b *iceberg.DataFileBuilder) {
		if bounds := map[int][]byte{pathField: []byte(data.FilePath())}; !e.NoStats {
			b.LowerBoundValues(bounds).UpperBoundValues(bounds)
		}
	})
}

func (e *edit) writeDeletionVector(f *file, dataPath string, positions []int) {
	bitmap := dv.NewRoaringPositionBitmap()
	for _, position := range positions {
		bitmap.Set(uint64(position))
	}
	blob, err := dv.SerializeDV(bitmap)
	e.keep(err)
	var out bytes.Buffer
	w, err := puffin.NewWriter(&out)
	if e.keep(err); err != nil {
		return
	}
	placed, err := w.AddBlob(puffin.BlobMetadataInput{
		Type: puffin.BlobTypeDeletionVector, SnapshotID: -1, SequenceNumber: -1, Fields: []int32{},
		Properties: map[string]string{"referenced-data-file": dataPath, "cardinality": strconv.Itoa(len(positions))},
	}, blob)
	e.keep(errors.Join(err, w.Finish()))
	e.add(f, iceberg.EntryContentPosDeletes, "PUFFIN", out.Bytes(), len(positions), func(b *iceberg.DataFileBuilder) {
		b.ReferencedDataFile(dataPath).ContentOffset(placed.Offset).ContentSizeInBytes(placed.Length)
	})
}

package sim

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// column is the values of one column of a file, nulls left out.
type column struct {
	id        int
	name, typ string
	present   []int16 // 1 or 0 for each row; nil if the column is required
	numbers   []int64
	texts     []string
}

func (t *Table) columnsOf(rows []Row) []column {
	id, event := column{id: idField, name: "id", typ: "long"}, column{id: eventTimeField, name: "event_time", typ: t.TimeType}
	region, amount := column{id: regionField, name: "region", typ: "string"}, column{id: amountField, name: "amount", typ: "decimal"}
	changed := column{id: changedAtField, name: "changed_at", typ: "timestamptz"}
	for _, row := range rows {
		id.numbers, region.texts = append(id.numbers, row.ID), append(region.texts, row.Region)
		amount.numbers, changed.numbers = append(amount.numbers, row.Cents), append(changed.numbers, int64(row.ChangedAt))
		changed.present = append(changed.present, 1)
		if event.present = append(event.present, 0); !row.EventTime.Known() {
			continue
		}
		switch event.present[len(event.present)-1] = 1; t.TimeType {
		case "string":
			event.texts = append(event.texts, row.EventTime.Time().Format(time.RFC3339Nano))
		case "date":
			event.numbers = append(event.numbers, days(row.EventTime))
		case "long":
			event.numbers = append(event.numbers, millis(row.EventTime))
		case "timestamptz_ns":
			event.numbers = append(event.numbers, row.EventTime.Time().UnixNano())
		default:
			event.numbers = append(event.numbers, int64(row.EventTime))
		}
	}
	return []column{id, event, region, amount, changed}
}

func (t *Table) encode(columns []column) []byte {
	var out bytes.Buffer
	switch t.Format {
	case "PARQUET":
		t.keep(t.encodeParquet(&out, columns))
	case "AVRO":
		t.keep(encodeAvro(&out, columns))
	default:
		out.WriteString(t.Format)
	}
	return out.Bytes()
}

var parquetTypes = map[string]struct {
	logical  schema.LogicalType
	physical parquet.Type
}{
	"long":           {schema.NoLogicalType{}, parquet.Types.Int64},
	"string":         {schema.StringLogicalType{}, parquet.Types.ByteArray},
	"decimal":        {schema.NewDecimalLogicalType(12, 2), parquet.Types.Int64},
	"date":           {schema.DateLogicalType{}, parquet.Types.Int32},
	"timestamp":      {schema.NewTimestampLogicalTypeForce(false, schema.TimeUnitMicros), parquet.Types.Int64},
	"timestamptz":    {schema.NewTimestampLogicalType(true, schema.TimeUnitMicros), parquet.Types.Int64},
	"timestamptz_ns": {schema.NewTimestampLogicalType(true, schema.TimeUnitNanos), parquet.Types.Int64},
}

func (t *Table) encodeParquet(out *bytes.Buffer, columns []column) error {
	var fields schema.FieldList
	for _, c := range columns {
		repetition := parquet.Repetitions.Required
		if c.present != nil {
			repetition = parquet.Repetitions.Optional
		}
		node, err := schema.NewPrimitiveNodeLogical(c.name, repetition, parquetTypes[c.typ].logical, parquetTypes[c.typ].physical, -1, int32(c.id))
		if err != nil {
			return err
		}
		fields = append(fields, node)
	}
	root, err := schema.NewGroupNode("table", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return err
	}
	codec, pageBytes := compress.Codecs.Snappy, int64(64<<10) // small, so that tests meet several pages
	if t.Zstd {
		codec, pageBytes = compress.Codecs.Zstd, 1<<20 // Iceberg's defaults
	}
	w := pqfile.NewParquetWriter(out, root, pqfile.WithWriterProps(parquet.NewWriterProperties(
		parquet.WithCompression(codec), parquet.WithDictionaryDefault(false), parquet.WithDataPageSize(pageBytes))))
	group, err := w.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for _, c := range columns {
		chunk, err := group.NextColumn()
		if err == nil {
			err = c.writeParquet(chunk)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(group.Close(), w.Close())
}

func (c column) writeParquet(chunk pqfile.ColumnChunkWriter) (err error) {
	switch w := chunk.(type) {
	case *pqfile.Int64ColumnChunkWriter:
		_, err = w.WriteBatch(c.numbers, c.present, nil)
	case *pqfile.Int32ColumnChunkWriter:
		values := make([]int32, len(c.numbers))
		for i, n := range c.numbers {
			values[i] = int32(n)
		}
		_, err = w.WriteBatch(values, c.present, nil)
	case *pqfile.ByteArrayColumnChunkWriter:
		values := make([]parquet.ByteArray, len(c.texts))
		for i, text := range c.texts {
			values[i] = []byte(text)
		}
		_, err = w.WriteBatch(values, c.present, nil)
	}
	return err
}

var avroTypes = map[string]string{
	"long":           `"long"`,
	"string":         `"string"`,
	"decimal":        `{"type":"fixed","name":"decimal_12_2","size":6,"logicalType":"decimal","precision":12,"scale":2}`,
	"date":           `{"type":"int","logicalType":"date"}`,
	"timestamp":      `{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":false}`,
	"timestamptz":    `{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":true}`,
	"timestamptz_ns": `{"type":"long","logicalType":"timestamp-nanos","adjust-to-utc":true}`,
}

func encodeAvro(out *bytes.Buffer, columns []column) error {
	fields := make([]string, len(columns))
	records := make([]map[string]any, len(columns[0].numbers)+len(columns[0].texts)) // as the Avro library takes them
	for i := range records {
		records[i] = map[string]any{}
	}
	for k, c := range columns {
		fields[k] = fmt.Sprintf(`{"name":%q,"field-id":%d,"type":["null",%s]}`, c.name, c.id, avroTypes[c.typ])
		for i, record := range records {
			switch {
			case c.present != nil && c.present[i] == 0:
			case c.typ == "string":
				record[c.name], c.texts = c.texts[0], c.texts[1:]
			case c.typ == "decimal":
				record[c.name], c.numbers = big.NewRat(c.numbers[0], 100), c.numbers[1:]
			default:
				record[c.name], c.numbers = c.numbers[0], c.numbers[1:]
			}
		}
	}
	parsed, err := avro.Parse(`{"type":"record","name":"table","fields":[` + strings.Join(fields, ",") + `]}`)
	if err != nil {
		return err
	}
	w, err := ocf.NewWriter(out, parsed, ocf.WithCodec(ocf.SnappyCodec()))
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.Encode(records[i])
	}
	if err != nil {
		return err
	}
	return w.Close()
}

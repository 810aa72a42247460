//go:build e2e

package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"
)

const ownKey = "tidemark.complete-through"

// checkPublishing publishes through a catalog that has the suite's table, as a reader and then as a writer.
func (s suite) checkPublishing(t *testing.T, properties string) {
	publish := []string{"publish", "prod.sales.orders", "--watermark", "summary:flink.watermark"}
	config := readerConfig("http://"+s3Address) + catalogConfig(properties)
	reader := newWorkplace(t, config)
	_, stderr, err := reader.try(publish...)
	require.Error(t, err)
	require.Contains(t, stderr, "s3:PutObject")

	writer := newWorkplace(t, strings.NewReplacer("id: "+readerKey, "id: "+writerKey, readerSecret, writerSecret).Replace(config))
	_, snapshot, _ := strings.Cut(writer.run(publish...), "in snapshot ")
	require.Contains(t, writer.run(publish...), "nothing to publish")
	mark, err := strconv.ParseInt(s.table.Head().Summary["flink.watermark"], 10, 64)
	require.NoError(t, err)
	through := time.UnixMilli(mark + 1).UTC().Truncate(time.Hour).Format(time.RFC3339)
	for _, source := range []string{"summary:", "property:"} {
		require.Equal(t, snapshot, reader.run("wait", "prod.sales.orders", "--through", through, "--watermark", source+ownKey, "--timeout", "0"))
	}
	reader.run(append(auditFlags, "--watermark", "summary:flink.watermark")...)
	require.Equal(t, s.want[1:], reader.numbers()[1:], "no verdict has changed")
	reader.expectNoSecret()
}

// racedMetadata is what the race's test reads of a metadata file.
type racedMetadata struct {
	Properties map[string]string
	Snapshots  []struct{ Summary map[string]string }
	Log        []struct {
		File string `json:"metadata-file"`
	} `json:"metadata-log"`
}

func readMetadata(t *testing.T, file string) (m racedMetadata) {
	data, err := os.ReadFile(strings.TrimPrefix(file, "file://"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &m))
	return m
}

func TestTheWatermarkNeverGoesBackWhenTwoPublishersAndAWriterRace(t *testing.T) {
	const commits = 150
	address, id := startPostgres(t), []string{"sales", "orders"}
	db, err := sql.Open("pgx", "postgres://postgres@"+address+"/postgres")
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	eventually(t, func() error { return db.PingContext(t.Context()) })
	lake, err := sqlcatalog.NewCatalog("prod", db, sqlcatalog.Postgres, iceberg.Properties{"warehouse": "file://" + t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, lake.CreateNamespace(t.Context(), id[:1], nil))
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "event_time", Type: iceberg.PrimitiveTypes.TimestampTz})
	_, err = lake.CreateTable(t.Context(), id, schema, catalog.WithProperties(iceberg.Properties{"write.metadata.previous-versions-max": "1000"}))
	require.NoError(t, err)
	arrowSchema, err := table.SchemaToArrowSchema(schema, nil, true, false)
	require.NoError(t, err)

	// The publishers differ in their grace, so that one always has a lower value to offer.
	var written atomic.Bool
	var publishers sync.WaitGroup
	defer publishers.Wait()
	defer written.Store(true)
	for _, grace := range []string{"0", "1h"} {
		w := newWorkplace(t, catalogConfig("uri: 'postgresql://postgres@"+address+"/postgres'"))
		publishers.Go(func() {
			for last := false; !last; {
				last = written.Load()
				if _, stderr, err := w.try("publish", "prod.sales.orders", "--watermark", "summary:automq.watermark", "--grace", grace); err != nil {
					t.Error(stderr)
				}
			}
		})
	}
	origin, lost := time.Now().UTC().Truncate(time.Hour).Add(-commits*time.Hour), 0
	for i := 1; i <= commits; time.Sleep(40 * time.Millisecond) {
		mark := origin.Add(time.Duration(i) * time.Hour).Format(time.RFC3339)
		rows, err := array.TableFromJSON(memory.DefaultAllocator, arrowSchema, []string{fmt.Sprintf(`[{"event_time": %q}]`, mark)})
		require.NoError(t, err)
		current, err := lake.LoadTable(t.Context(), id)
		require.NoError(t, err)
		if _, err = current.AppendTable(t.Context(), rows, 1, iceberg.Properties{"automq.watermark": mark}); err == nil {
			i++
		} else {
			lost++
			require.Less(t, lost, 10*commits, err)
		}
	}
	written.Store(true)
	publishers.Wait()

	final, err := lake.LoadTable(t.Context(), id)
	require.NoError(t, err)
	rows, err := final.Scan().ToArrowTable(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, commits, rows.NumRows(), "no write was lost")
	require.Equal(t, origin.Add(commits*time.Hour).Format(time.RFC3339), final.Properties()[ownKey])

	newest := readMetadata(t, final.MetadataLocation())
	require.Len(t, newest.Log, len(newest.Snapshots), "every state of the table is in the log")
	var property, writers, published string
	for _, entry := range newest.Log {
		next := readMetadata(t, entry.File).Properties[ownKey]
		require.GreaterOrEqual(t, next, property)
		property = next
	}
	for _, s := range newest.Snapshots {
		if writers = max(writers, s.Summary["automq.watermark"]); s.Summary[ownKey] != "" {
			require.Greater(t, s.Summary[ownKey], published)
			require.LessOrEqual(t, s.Summary[ownKey], writers)
			published = s.Summary[ownKey]
		}
	}
	t.Logf("%d publications among %d writes, of which %d had to be tried again", len(newest.Snapshots)-commits, commits, lost)
	require.Greater(t, len(newest.Snapshots), commits+1, "the publishers must have run beside the writer")
}

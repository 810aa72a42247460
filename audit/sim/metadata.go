package sim

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

const (
	mainBranch      = "main"
	metadataLogSize = 100
)

type logEntry struct {
	TimestampMs int64  `json:"timestamp-ms"`
	SnapshotID  int64  `json:"snapshot-id,omitempty"`
	File        string `json:"metadata-file,omitempty"`
}

func millis(t chrono.Instant) int64 { return t.Time().UnixMilli() }

// Move sets main to a snapshot: a rollback, or the fast-forward of a staged branch.
func (t *Table) Move(at chrono.Instant, to *Snapshot) { t.move(mainBranch, to, at) }

func (t *Table) move(branch string, to *Snapshot, at chrono.Instant) {
	if t.refs[branch] = to; branch == mainBranch {
		t.log = append(t.log, logEntry{TimestampMs: millis(at), SnapshotID: to.ID})
		for s := to; s != nil && !s.ArrivedAt.Known(); s = s.Parent {
			s.ArrivedAt = at
		}
	}
	t.changed(at)
}

// SetProperty changes a property in a metadata file of its own.
func (t *Table) SetProperty(at chrono.Instant, key, value string) {
	t.Properties[key] = value
	t.changed(at)
}

// Expire removes the snapshots that were made before one, with the files that
// only they used, and cuts the snapshot log as Iceberg does. Branches whose head
// expires go too.
func (t *Table) Expire(at chrono.Instant, oldestKept *Snapshot) {
	i := slices.Index(t.snapshots, oldestKept)
	expired := slices.Clone(t.snapshots[:i])
	t.snapshots = slices.Delete(t.snapshots, 0, i)
	for _, s := range expired {
		for k, entry := range slices.Backward(t.log) {
			if entry.SnapshotID == s.ID {
				t.log = t.log[k+1:]
				break
			}
		}
		for branch, head := range t.refs {
			if head == s {
				delete(t.refs, branch)
			}
		}
	}
	t.changed(at)
	inUse := pathsOf(t.snapshots)
	for path := range pathsOf(expired) {
		if !inUse[path] {
			t.keep(os.Remove(t.local(path)))
		}
	}
}

func pathsOf(snapshots []*Snapshot) map[string]bool {
	paths := map[string]bool{}
	for _, s := range snapshots {
		paths[s.list] = true
		for _, m := range s.manifests {
			if paths[m.listed.FilePath()] {
				continue
			}
			paths[m.listed.FilePath()] = true
			for _, en := range m.entries {
				paths[en.FilePath()] = true
			}
		}
	}
	return paths
}

func (t *Table) changed(at chrono.Instant) {
	if t.updated = at; !t.Batched {
		_ = t.Publish() // Err has it too
	}
}

// MetadataFile returns the recorded path of the newest metadata file.
func (t *Table) MetadataFile() string {
	return fmt.Sprintf("%s/metadata/v%d.metadata.json", t.Location, t.version)
}

// Publish writes the next metadata file, and deletes one that has left the metadata log.
func (t *Table) Publish() error {
	if len(t.published) > metadataLogSize {
		t.keep(os.Remove(t.local(t.published[0].File)))
		t.published = t.published[1:]
	}
	data, err := json.Marshal(t.metadata())
	t.keep(err)
	t.version++
	// A reader must never see half a file.
	t.write(t.Location+"/metadata/next.tmp", data)
	t.keep(os.Rename(t.Folder+"/metadata/next.tmp", t.local(t.MetadataFile())))
	t.write(t.Location+"/metadata/version-hint.text", []byte(strconv.Itoa(t.version)))
	t.published = append(t.published, logEntry{TimestampMs: millis(t.updated), File: t.MetadataFile()})
	return t.err
}

type snapshotJSON struct {
	ID           int64             `json:"snapshot-id"`
	Parent       int64             `json:"parent-snapshot-id,omitempty"`
	Sequence     int64             `json:"sequence-number,omitempty"`
	TimestampMs  int64             `json:"timestamp-ms"`
	Summary      map[string]string `json:"summary"`
	ManifestList string            `json:"manifest-list"`
	SchemaID     int               `json:"schema-id"`
	FirstRowID   *int64            `json:"first-row-id,omitempty"`
	AddedRows    *int64            `json:"added-rows,omitempty"`
}

type refJSON struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
}

type metadataJSON struct {
	FormatVersion   int                     `json:"format-version"`
	UUID            string                  `json:"table-uuid"`
	Location        string                  `json:"location"`
	LastSequence    *int64                  `json:"last-sequence-number,omitempty"`
	UpdatedMs       int64                   `json:"last-updated-ms"`
	LastColumnID    int                     `json:"last-column-id"`
	Schemas         []*iceberg.Schema       `json:"schemas"`
	CurrentSchemaID int                     `json:"current-schema-id"`
	Specs           []iceberg.PartitionSpec `json:"partition-specs"`
	DefaultSpecID   int                     `json:"default-spec-id"`
	LastPartitionID int                     `json:"last-partition-id"`
	SortOrders      json.RawMessage         `json:"sort-orders"`
	SortOrderID     int                     `json:"default-sort-order-id"`
	Properties      map[string]string       `json:"properties"`
	Current         int64                   `json:"current-snapshot-id,omitempty"`
	Refs            map[string]refJSON      `json:"refs"`
	Snapshots       []snapshotJSON          `json:"snapshots"`
	SnapshotLog     []logEntry              `json:"snapshot-log,omitempty"`
	MetadataLog     []logEntry              `json:"metadata-log,omitempty"`
	NextRowID       *int64                  `json:"next-row-id,omitempty"`
}

func (t *Table) metadata() metadataJSON {
	m := metadataJSON{
		FormatVersion: t.Version, UUID: t.uuid.String(), Location: t.Location, UpdatedMs: millis(t.updated),
		LastColumnID: changedAtField, Schemas: []*iceberg.Schema{t.schema}, Specs: []iceberg.PartitionSpec{t.spec}, LastPartitionID: partitionField,
		SortOrders: json.RawMessage(`[{"order-id":0,"fields":[]}]`), Properties: t.Properties, Refs: map[string]refJSON{},
		Snapshots: []snapshotJSON{}, SnapshotLog: t.log, MetadataLog: t.published,
	}
	for branch, head := range t.refs {
		m.Refs[branch] = refJSON{head.ID, "branch"}
	}
	m.Current = m.Refs[mainBranch].SnapshotID
	for _, s := range t.snapshots {
		j := snapshotJSON{ID: s.ID, Sequence: s.sequence, TimestampMs: millis(s.At), Summary: s.Summary, ManifestList: s.list}
		if s.Parent != nil {
			j.Parent = s.Parent.ID
		}
		if t.Version >= 3 {
			j.FirstRowID, j.AddedRows = &s.firstRowID, &s.addedRows
		}
		m.Snapshots = append(m.Snapshots, j)
	}
	if t.Version >= 2 {
		m.LastSequence = &t.sequence
	}
	if t.Version >= 3 {
		m.NextRowID = &t.nextRowID
	}
	return m
}

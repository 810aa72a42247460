package sim

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Adopt goes on from the metadata files that another program has added to the folder. Each must have one new snapshot, of no files.
func (t *Table) Adopt() {
	for {
		t.version++
		data, err := os.ReadFile(t.local(t.MetadataFile()))
		var m metadataJSON
		if err == nil {
			err = json.Unmarshal(data, &m)
		}
		if err != nil {
			if t.version--; !errors.Is(err, fs.ErrNotExist) {
				t.keep(err)
			}
			return
		}
		j := m.Snapshots[len(m.Snapshots)-1]
		for branch, ref := range m.Refs {
			if parent, at := t.refs[branch], chrono.FromMillis(j.TimestampMs); ref.SnapshotID == j.ID {
				t.refs[branch] = &Snapshot{
					ID: j.ID, Parent: parent, At: at, ArrivedAt: at, Summary: j.Summary,
					sequence: j.Sequence, firstRowID: t.nextRowID, list: j.ManifestList, manifests: parent.manifests,
				}
				t.snapshots = append(t.snapshots, t.refs[branch])
			}
		}
		t.sequence, t.updated, t.Properties, t.log = j.Sequence, chrono.FromMillis(m.UpdatedMs), m.Properties, m.SnapshotLog
		t.published = append(t.published, logEntry{TimestampMs: m.UpdatedMs, File: t.MetadataFile()})
	}
}

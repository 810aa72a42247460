package sim

import (
	"bytes"
	"slices"

	"github.com/apache/iceberg-go"
)

// manifest is a manifest file, and the live entries in it.
type manifest struct {
	listed  iceberg.ManifestFile
	entries []entry
}

// finish writes the commit's manifests and its list, and moves the branch.
func (e *edit) finish(branch string) *Snapshot {
	for _, content := range []iceberg.ManifestContent{iceberg.ManifestContentData, iceberg.ManifestContentDeletes} {
		e.writeManifests(content)
	}
	listed := make([]iceberg.ManifestFile, len(e.manifests))
	for i, m := range e.manifests {
		listed[i] = m.listed
	}
	var parent *int64
	if e.Parent != nil {
		parent = &e.Parent.ID
	}
	var list bytes.Buffer
	e.firstRowID = e.nextRowID
	if e.err == nil {
		e.keep(iceberg.WriteManifestList(e.Version, &list, e.ID, parent, &e.Snapshot.sequence, e.firstRowID, listed))
	}
	e.list = e.newPath("metadata", "-snap.avro")
	e.write(e.list, list.Bytes())
	e.settle(list.Bytes())

	e.snapshots = append(e.snapshots, e.Snapshot)
	e.move(branch, e.Snapshot, e.At)
	return e.Snapshot
}

// settle takes over the sequence numbers and row ids that the list gave to new manifests.
func (e *edit) settle(list []byte) {
	if e.Version < 3 {
		return
	}
	listed, err := iceberg.ReadManifestList(bytes.NewReader(list))
	e.keep(err)
	for i, m := range listed {
		if m.SnapshotID() == e.ID {
			if e.manifests[i].listed = m; m.ManifestContent() == iceberg.ManifestContentData {
				e.addedRows += m.AddedRows() + m.ExistingRows()
			}
		}
	}
	e.nextRowID += e.addedRows
}

// writeManifests carries over the parent's manifests of one content. Those that
// lose a file, or all if there are too many, are merged with the new files into one.
func (e *edit) writeManifests(content iceberg.ManifestContent) {
	var carried, merged []*manifest
	if e.Parent != nil {
		for _, m := range e.Parent.manifests {
			switch {
			case m.listed.ManifestContent() != content || len(m.entries) == 0:
			case len(e.Parent.manifests) >= e.MergeAt || slices.ContainsFunc(m.entries, func(en entry) bool { return e.removed[en.file] }):
				merged = append(merged, m)
			default:
				carried = append(carried, m)
			}
		}
	}
	added := slices.DeleteFunc(slices.Clone(e.added), func(f *file) bool {
		return (f.ContentType() == iceberg.EntryContentData) != (content == iceberg.ManifestContentData)
	})
	if len(added)+len(merged) > 0 && e.err == nil {
		m, err := e.writeManifest(content, added, merged)
		if e.keep(err); err == nil {
			e.manifests = append(e.manifests, m)
		}
	}
	e.manifests = append(e.manifests, carried...)
}

func (e *edit) writeManifest(content iceberg.ManifestContent, added []*file, merged []*manifest) (*manifest, error) {
	var out bytes.Buffer
	w, err := iceberg.NewManifestWriter(e.Version, &out, e.spec, e.schema, e.ID, iceberg.WithManifestWriterContent(content))
	if err != nil {
		return nil, err
	}
	m := &manifest{}
	for _, f := range added {
		m.entries = append(m.entries, entry{f, e.ID, e.Snapshot.sequence})
		e.keep(w.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &e.ID, nil, nil, f.DataFile)))
	}
	for _, old := range merged {
		for _, en := range old.entries {
			written := iceberg.NewManifestEntry(iceberg.EntryStatusEXISTING, &en.snapshot, &en.sequence, &en.sequence, en.DataFile)
			if e.removed[en.file] {
				e.keep(w.Delete(written))
				continue
			}
			m.entries = append(m.entries, en)
			e.keep(w.Existing(written))
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	path := e.newPath("metadata", "-m.avro")
	e.write(path, out.Bytes())
	written, err := w.ToManifestFile(path, int64(out.Len()), iceberg.WithManifestFileContent(content))
	if err != nil {
		return nil, err
	}
	oldest := e.Snapshot.sequence
	for _, en := range m.entries {
		oldest = min(oldest, en.sequence)
	}
	m.listed = iceberg.NewManifestFile(e.Version, path, written.Length(), written.PartitionSpecID(), e.ID).
		Content(content).SequenceNum(e.Snapshot.sequence, oldest).Partitions(written.Partitions()).
		AddedFiles(written.AddedDataFiles()).ExistingFiles(written.ExistingDataFiles()).DeletedFiles(written.DeletedDataFiles()).
		AddedRows(written.AddedRows()).ExistingRows(written.ExistingRows()).DeletedRows(written.DeletedRows()).Build()
	return m, nil
}

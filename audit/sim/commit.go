package sim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Commit is a change to make.
type Commit struct {
	At      chrono.Instant
	Summary map[string]string
	Branch  string // the default is main; a new branch starts from main

	Add []Row

	// Hidden rows are written, and hidden again by a position delete of the same
	// commit, as Flink does with a key that changes twice in one checkpoint.
	Hidden []Row

	// Upsert writes an equality delete for the id of each added row.
	Upsert bool

	// Delete picks live rows to delete: by position if MergeOnRead, which in
	// format v3 means a deletion vector, else by rewriting their files.
	Delete      func(Row) bool
	MergeOnRead bool

	// Compact rewrites all files, with their deletes applied.
	Compact bool

	// Label is the snapshot's operation, if not the usual one for such a change.
	Label string
}

// file is a data or delete file.
type file struct {
	iceberg.DataFile
	partition partition
	rows      []Row           // of a data file
	positions map[*file][]int // of a position delete file or a deletion vector
	ids       map[int64]bool  // of an equality delete file
}

// entry is a file in the table.
type entry struct {
	*file
	snapshot, sequence int64
}

// edit is a commit in the making.
type edit struct {
	*Table
	*Snapshot
	live    []entry
	added   []*file
	removed map[*file]bool
}

// Commit makes a change, and returns its snapshot.
func (t *Table) Commit(c Commit) *Snapshot {
	branch := cmp.Or(c.Branch, mainBranch)
	e := t.begin(cmp.Or(t.refs[branch], t.Head()), c.At, c.Summary)
	e.Arrived = c.Add
	var kept []Row
	if c.Delete != nil || c.Compact {
		kept = e.delete(c)
	}
	for _, f := range e.writeData(slices.Concat(c.Hidden, kept, c.Add)) {
		var hidden []int
		for i, row := range f.rows {
			if slices.Contains(c.Hidden, row) {
				hidden = append(hidden, i)
			}
		}
		e.deletePositions(f, hidden)
	}
	if c.Upsert && len(c.Add) > 0 {
		e.writeEqualityDeletes(c.Add)
	}
	if t.NoLedger {
		e.Arrived = nil
		for _, f := range e.added {
			f.rows, f.ids = nil, nil
		}
	}
	e.Summary["operation"] = cmp.Or(c.Label, usualLabel(c))
	return e.finish(branch)
}

func usualLabel(c Commit) string {
	switch {
	case c.Compact && c.Delete == nil && len(c.Add) == 0:
		return "replace"
	case c.Delete != nil && len(c.Add) == 0:
		return "delete"
	case c.Delete != nil || c.Upsert || c.Compact || len(c.Hidden) > 0:
		return "overwrite"
	default:
		return "append"
	}
}

// CherryPick adds the files of a staged append to main again, under a new snapshot.
func (t *Table) CherryPick(at chrono.Instant, staged *Snapshot) *Snapshot {
	e := t.begin(t.Head(), at, staged.Summary)
	e.Arrived, e.Summary["source-snapshot-id"] = staged.Arrived, strconv.FormatInt(staged.ID, 10)
	for _, en := range staged.entries() {
		if en.snapshot == staged.ID {
			e.added = append(e.added, en.file)
		}
	}
	return e.finish(mainBranch)
}

func (t *Table) begin(parent *Snapshot, at chrono.Instant, summary map[string]string) *edit {
	if t.Version > 1 {
		t.sequence++
	}
	s := &Snapshot{ID: t.random.Int64N(8e18) + 1e18, Parent: parent, At: at, ArrivedAt: chrono.None, Summary: map[string]string{}, sequence: t.sequence}
	maps.Copy(s.Summary, summary)
	return &edit{Table: t, Snapshot: s, removed: map[*file]bool{}}
}

func (s *Snapshot) entries() (all []entry) {
	if s != nil {
		for _, m := range s.manifests {
			all = append(all, m.entries...)
		}
	}
	return all
}

// deadRows returns the positions of a data file that are deleted by position, and by equality.
func (e *edit) deadRows(data entry) (byPosition, byEquality map[int]bool) {
	byPosition, byEquality = map[int]bool{}, map[int]bool{}
	for _, d := range e.live {
		for _, position := range d.positions[data.file] {
			byPosition[position] = true
		}
		if d.ids == nil || d.sequence <= data.sequence || d.partition != data.partition {
			continue
		}
		for position, row := range data.rows {
			if d.ids[row.ID] {
				byEquality[position] = true
			}
		}
	}
	return byPosition, byEquality
}

// delete carries out a commit's Delete and Compact, and returns the rows to write again.
func (e *edit) delete(c Commit) (rewritten []Row) {
	e.live = e.Parent.entries()
	for _, data := range e.live {
		if data.ContentType() != iceberg.EntryContentData {
			e.removed[data.file] = e.removed[data.file] || c.Compact
			continue
		}
		byPosition, byEquality := e.deadRows(data)
		var picked []int
		var kept, untraced []Row
		for position, row := range data.rows {
			switch {
			case byPosition[position]:
			case byEquality[position]:
				untraced = append(untraced, row)
			case c.Delete != nil && c.Delete(row):
				picked, e.Removed = append(picked, position), append(e.Removed, row)
			default:
				kept = append(kept, row)
			}
		}
		switch {
		case c.Compact || (len(picked) > 0 && !c.MergeOnRead):
			e.removed[data.file], rewritten, e.Untraced = true, append(rewritten, kept...), append(e.Untraced, untraced...)
		case len(picked) > 0 && e.Version >= 3:
			// A file has one deletion vector, which repeats all that the last one held.
			for _, d := range e.live {
				e.removed[d.file] = e.removed[d.file] || d.positions[data.file] != nil
			}
			e.deletePositions(data.file, append(picked, slices.Collect(maps.Keys(byPosition))...))
		default:
			e.deletePositions(data.file, picked)
		}
	}
	return rewritten
}

// Live returns the rows that a reader of main sees.
func (t *Table) Live() (rows []Row) {
	e := edit{live: t.Head().entries()}
	for _, data := range e.live {
		byPosition, byEquality := e.deadRows(data)
		for position, row := range data.rows {
			if !byPosition[position] && !byEquality[position] {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

package deletes

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/internal/datafile"
	"github.com/tidemark-audit/tidemark/audit/internal/digest"
	"github.com/tidemark-audit/tidemark/audit/internal/keys"
	"github.com/tidemark-audit/tidemark/audit/internal/table"
	"github.com/tidemark-audit/tidemark/audit/reason"
)

// index is a keys.Index beside the live files. Whatever snapshot it was left at, it is brought to the Tracker's by
// comparing the two.
//
// It holds only the data files that were needed. Each delete file that it calls applied has been applied to all of
// those, so a new data file has the applied ones read again, as far as they are newer.
type index struct {
	*keys.Index
	tracker *Tracker
	columns columnSet
	key     []*table.Field // nil if one of the columns cannot be read
	schema  *table.Schema  // of the commit whose recipe it has been told of

	// The rest holds only while live is the Tracker's.
	live       *liveFiles
	files      map[uint32]*table.File     // those that it holds, by their ids
	rows       int64                      // in those
	missing    setsOf[scope, *table.File] // the live data files that it does not hold, by partition
	unreadable map[*table.File]bool       // of those
	unapplied  map[*deleteFile]bool
	withdrawn  map[string]bool // the applied delete files that are no longer live

	hasUnreadableDelete bool
}

// indexBy returns the index by some columns, ready for the Tracker's commit.
func (t *Tracker) indexBy(ctx context.Context, columns columnSet, ids []int) (*index, error) {
	if err := t.loadData(ctx); err != nil {
		return nil, err
	}
	x := t.indexes[columns]
	if x == nil {
		opened, err := keys.Open(filepath.Join(t.Folder, "by-"+string(columns)))
		if err != nil {
			return nil, err
		}
		x = &index{Index: opened, tracker: t, columns: columns, key: keyFields(t.Table, ids)}
		if t.indexes == nil {
			t.indexes = map[columnSet]*index{}
		}
		t.indexes[columns] = x
	}

	isCurrent := x.live == t.live
	if !isCurrent || x.schema != t.commit.Snapshot.Schema {
		x.schema = t.commit.Snapshot.Schema
		cleared := x.UseRecipe(keys.Describe(x.recipe(), t.Table))
		isCurrent = isCurrent && !cleared
	}
	if !isCurrent {
		x.compareWith(t.live)
	}
	return x, nil
}

// keyFields returns nil unless each id is that of a single value of the row. It may have been dropped since.
func keyFields(t *table.Table, ids []int) []*table.Field {
	var fields []*table.Field
	for _, id := range slices.Sorted(slices.Values(ids)) {
		field := t.PresentOrPastField(id)
		if field == nil || field.Repeated || !field.Kind.IsPrimitive() {
			return nil
		}
		fields = append(fields, field)
	}
	return fields
}

func (x *index) recipe() digest.Recipe {
	recipe := x.tracker.commit.Recipe
	recipe.Key = x.key
	return recipe
}

// rowKey returns the key of the commit's Recipe if a delete file has all its columns, and else nil.
func (x *index) rowKey() []*table.Field {
	rowKey := x.tracker.commit.Recipe.Key
	for _, field := range rowKey {
		if !slices.ContainsFunc(x.key, func(own *table.Field) bool { return own.ID == field.ID }) {
			return nil
		}
	}
	return rowKey
}

// compareWith works out what differs between the index and the live files. It drops the files that are not live.
func (x *index) compareWith(live *liveFiles) {
	x.live = live
	x.files = map[uint32]*table.File{}
	x.rows = 0
	x.missing = setsOf[scope, *table.File]{}
	x.unreadable = map[*table.File]bool{}
	x.unapplied = map[*deleteFile]bool{}
	x.withdrawn = map[string]bool{}

	for _, file := range live.allData() {
		held := x.File(nameOf(file))
		if held == nil {
			x.missing.add(partitionOf(file), file)
		} else if x.files[held.ID] == nil {
			x.files[held.ID] = file
			x.rows += held.Rows
		}
	}
	for held := range x.Files() {
		if x.files[held.ID] == nil {
			x.Drop(held)
		}
	}
	for _, file := range live.byName {
		x.noteLive(file)
	}
	for name := range x.Applied() {
		if live.byName[name] == nil {
			x.withdrawn[name] = true
		}
	}
}

// follow is compareWith for what one commit has changed.
func (x *index) follow(change appliedChange) {
	for _, file := range change.removedData {
		x.drop(x.File(nameOf(file)))
		x.missing.remove(partitionOf(file), file)
		delete(x.unreadable, file)
	}
	for _, file := range change.addedData {
		x.missing.add(partitionOf(file), file)
	}
	for _, file := range change.removedDeletes {
		delete(x.unapplied, file)
		if x.IsApplied(file.name) {
			x.withdrawn[file.name] = true
		}
	}
	for _, file := range change.addedDeletes {
		x.noteLive(file)
	}
}

func (x *index) noteLive(file *deleteFile) {
	if file.Content == table.EqualityDeletes && columnsOf(file.File) == x.columns && !x.IsApplied(file.name) {
		x.unapplied[file] = true
	}
}

// drop takes a file out, which may be nil. If it is live, it is then missing.
func (x *index) drop(held *keys.File) {
	if held == nil {
		return
	}
	for _, file := range x.live.copiesOf(x.files[held.ID]) {
		x.missing.add(partitionOf(file), file)
	}
	delete(x.files, held.ID)
	x.rows -= held.Rows
	x.Drop(held)
}

// catchUp makes the index hold some data files, and those that some equality deletes may hit, with all live deletes
// applied. It returns why it cannot, if that is so. hits may be nil.
func (x *index) catchUp(ctx context.Context, files, deletes []*table.File, hits *hits) (reason.Code, error) {
	if err := x.undoWithdrawn(ctx); err != nil {
		return "", err
	}
	needed := x.lacking(files, deletes)
	untraced := x.whyNotIndexed(needed)
	if untraced != "" {
		return untraced, nil
	}
	if err := x.addFiles(ctx, needed, nil); err != nil {
		return "", err
	}
	waitForDigests := x.digestAhead(ctx, x.ownFiles(hits))
	defer waitForDigests()
	lostFiles, err := x.applyUnapplied(ctx, hits)
	if err != nil {
		return "", err
	}
	if (lostFiles || len(needed) > 0) && len(x.lacking(files, deletes)) > 0 {
		return reason.DeletedFilesUnreadable, nil
	}
	if err := x.addFiles(ctx, x.ownFiles(hits), waitForDigests()); err != nil {
		return "", err
	}
	return "", x.Merge(ctx)
}

// undoWithdrawn deals with the rows that were deleted by files which are no longer live, as after a rollback. Their
// digests may be gone, so their data file is dropped. But if a position delete has taken over, they stay deleted.
func (x *index) undoWithdrawn(ctx context.Context) error {
	if len(x.withdrawn) == 0 {
		return nil
	}
	var affected []*table.File
	for held := range x.Files() {
		if len(x.withdrawnFrom(held)) > 0 {
			affected = append(affected, x.files[held.ID])
		}
	}
	if err := x.tracker.readPositionsOver(ctx, affected); err != nil {
		return err
	}
	for _, file := range affected {
		held := x.File(nameOf(file))
		for _, name := range x.withdrawnFrom(held) {
			successor := x.live.coverOf(file, held.DeletedBy[name])
			if successor == nil {
				x.drop(held)
				break
			}
			x.Reassign(held, name, successor.name)
		}
	}
	for name := range x.withdrawn {
		x.Forget(name)
	}
	clear(x.withdrawn)
	return nil
}

func (x *index) withdrawnFrom(held *keys.File) []string {
	var names []string
	for name := range held.DeletedBy {
		if x.withdrawn[name] {
			names = append(names, name)
		}
	}
	return names
}

// lacking returns what it does not hold of some data files, and of those that some equality deletes may hit.
func (x *index) lacking(files, deletes []*table.File) []*table.File {
	byName := map[string]*table.File{}
	add := func(file *table.File) {
		name := nameOf(file)
		if x.File(name) == nil {
			byName[name] = file
		}
	}
	for _, file := range files {
		for _, live := range x.live.copiesOf(file) {
			add(live)
		}
	}
	for _, file := range deletes {
		for data := range dataUnder(file, x.missing) {
			add(data)
		}
	}
	return slices.Collect(maps.Values(byName))
}

// whyNotIndexed says what is known beforehand to keep some files out of the index.
func (x *index) whyNotIndexed(files []*table.File) reason.Code {
	if len(files) == 0 {
		return ""
	}
	if x.rows+table.DataRows(files) > x.tracker.MaxRows {
		return reason.TooManyRowsToTrace
	}
	for _, file := range files {
		if x.key == nil || x.unreadable[file] || !datafile.Readable(file) {
			return reason.DeletedFilesUnreadable
		}
	}
	return ""
}

// ownFiles returns the data files of a commit that has deletes for this index, if it lacks them and can add them. The
// next such commit would need them, and should not pay for a larger one before it. Before the commit, hits is nil.
func (x *index) ownFiles(hits *hits) []*table.File {
	if hits == nil {
		return nil
	}
	added := x.tracker.commit.Change.Added
	isOwn := func(file *table.File) bool { return columnsOf(file) == x.columns }
	files := x.lacking(withContent(added, table.Data), nil)
	if !slices.ContainsFunc(withContent(added, table.EqualityDeletes), isOwn) || x.whyNotIndexed(files) != "" {
		return nil
	}
	return files
}

// isDeletedInAnother reports whether deletes that compare other columns have deleted a row.
func (x *index) isDeletedInAnother(hit keys.Hit) bool {
	for columns, other := range x.tracker.indexes {
		if other == x || other.live != x.live || x.live.equality[columns] == nil {
			continue
		}
		held := other.File(hit.File.Name)
		if held != nil && held.Deleted().Contains(uint64(hit.Row.Position)) {
			return true
		}
	}
	return false
}

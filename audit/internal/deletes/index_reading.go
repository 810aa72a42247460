package deletes

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/tidemark-audit/tidemark/audit/internal/digest"
	"github.com/tidemark-audit/tidemark/audit/internal/keys"
	"github.com/tidemark-audit/tidemark/audit/internal/ordered"
	"github.com/tidemark-audit/tidemark/audit/internal/table"
)

// This file reads data files into an index, and equality delete files against it.

const (
	// bytesAtOnce bounds the files that are read into indexes at one time, of all tables. All their columns are read.
	bytesAtOnce = 256 << 20

	// deletesAtOnce is how many rows of a delete file are looked up together. They take 40 MB.
	deletesAtOnce = 1 << 20

	// Delete files of up to so many rows are read ahead, several at once.
	smallDeleteFile = 1 << 14
)

var reading = semaphore.NewWeighted(bytesAtOnce)

// addFiles adds data files, and applies to them the deletes that the others have had. A file is left out if it cannot
// be read, or one of those deletes. Those that have been digested are not read again.
func (x *index) addFiles(ctx context.Context, files []*table.File, digested digestsByFile) error {
	files = slices.DeleteFunc(slices.Clone(files), x.isUnderUnreadableDelete)
	if len(files) == 0 {
		return nil
	}
	if err := x.readRows(ctx, files, digested); err != nil {
		return err
	}
	earlier := map[*deleteFile]bool{}
	for _, file := range files {
		for deletes := range x.live.equality[x.columns].over(file) {
			if !x.unapplied[deletes] {
				earlier[deletes] = true
			}
		}
	}
	_, err := x.applyDeletes(ctx, slices.Collect(maps.Keys(earlier)), nil)
	return err
}

func (x *index) isUnderUnreadableDelete(data *table.File) bool {
	if !x.hasUnreadableDelete {
		return false
	}
	for deletes := range x.live.equality[x.columns].over(data) {
		if deletes.isUnreadable {
			return true
		}
	}
	return false
}

// newFile is a data file on its way into the index.
type newFile struct {
	data         *table.File
	held         *keys.File
	isUnreadable bool
}

func (x *index) readRows(ctx context.Context, files []*table.File, digested digestsByFile) error {
	var added []*newFile
	for _, file := range files {
		held := x.NewFile(nameOf(file), file.Rows)
		x.files[held.ID] = file
		x.rows += file.Rows
		for _, live := range x.live.copiesOf(file) {
			x.missing.remove(partitionOf(live), live)
		}
		added = append(added, &newFile{data: file, held: held})
	}

	read := func(ctx context.Context, file *newFile) (*newFile, error) {
		add := func(rows []digest.Row) error { return x.Add(file.held, rows) }
		rows, isDigested := digested[file.data]
		if isDigested {
			return file, add(rows)
		}
		err := x.digest(ctx, file.data, add)
		if x.tracker.IsUnreadable(err) {
			file.isUnreadable = true
			return file, nil
		}
		return file, err
	}
	for _, err := range ordered.Map(ctx, min(x.tracker.Workers, len(added)), ordered.Each(added), read) {
		if err != nil {
			return err
		}
	}
	if err := x.Flush(); err != nil {
		return err
	}
	for _, file := range added {
		if file.isUnreadable {
			x.unreadable[file.data] = true
			x.drop(file.held)
		}
	}
	return x.Merge(ctx)
}

// digest hands over the rows of a data file, as digest.Recipe.Read does.
func (x *index) digest(ctx context.Context, file *table.File, each func([]digest.Row) error) error {
	weight := min(max(file.Bytes, 1), bytesAtOnce/2)
	if err := reading.Acquire(ctx, weight); err != nil {
		return err
	}
	defer reading.Release(weight)

	reader, err := x.tracker.commit.Open(ctx, file)
	if err != nil {
		return err
	}
	defer reader.Close()
	return x.recipe().Read(reader, nil, each)
}

// applyUnapplied applies the live delete files that the index has not had. It reports whether it dropped data files.
func (x *index) applyUnapplied(ctx context.Context, hits *hits) (lostFiles bool, _ error) {
	var earlier, own []*deleteFile
	for file := range x.unapplied {
		switch {
		case !x.holdsFileUnder(file):
			x.MarkApplied(file.name)
		case hits != nil && hits.isOwn[file.File]:
			own = append(own, file)
		default:
			earlier = append(earlier, file)
		}
	}
	clear(x.unapplied)
	return x.applyDeletes(ctx, slices.Concat(earlier, own), hits) // a row is put down to the first that hits it
}

func (x *index) holdsFileUnder(deletes *deleteFile) bool {
	for file := range x.live.targetsOf(deletes.File) {
		if x.File(nameOf(file)) != nil {
			return true
		}
	}
	return false
}

// openedDeletes is a delete file that may have been read ahead.
type openedDeletes struct {
	file *deleteFile
	rows []digest.Delete // nil if it has not
	err  error
}

// applyDeletes applies delete files in order. For one that cannot be read it drops the data files that this may hit,
// and reports that.
func (x *index) applyDeletes(ctx context.Context, files []*deleteFile, hits *hits) (lostFiles bool, _ error) {
	if len(files) == 0 {
		return false, nil
	}
	readAhead := func(ctx context.Context, file *deleteFile) (openedDeletes, error) {
		opened := openedDeletes{file: file}
		if file.Rows <= smallDeleteFile {
			opened.err = x.readDeletes(ctx, file, func(rows []digest.Delete) error {
				opened.rows = rows
				return nil
			})
		}
		return opened, nil
	}
	for opened, err := range ordered.Map(ctx, min(x.tracker.Workers, len(files)), ordered.Each(files), readAhead) {
		if err == nil {
			err = x.applyDelete(ctx, opened, hits)
		}
		if x.tracker.IsUnreadable(err) {
			x.dropFilesUnder(opened.file)
			lostFiles = true
		} else if err != nil {
			return false, err
		}
		x.MarkApplied(opened.file.name)
	}
	return lostFiles, nil
}

func (x *index) applyDelete(ctx context.Context, opened openedDeletes, hits *hits) error {
	file := opened.file
	apply := func(rows []digest.Delete) error {
		return x.Delete(file.name, rows, func(hit keys.Hit) bool {
			applies := file.MayDeleteFrom(x.files[hit.File.ID])
			if applies {
				hits.add(x, file, hit)
			}
			return applies
		})
	}
	switch {
	case opened.err != nil:
		return opened.err
	case opened.rows != nil:
		return apply(opened.rows)
	default:
		return x.readDeletes(ctx, file, apply)
	}
}

// readDeletes hands over the rows of a delete file, up to deletesAtOnce at a time. Only the last stay valid.
func (x *index) readDeletes(ctx context.Context, file *deleteFile, each func([]digest.Delete) error) error {
	reader, err := x.tracker.commit.Open(ctx, file.File)
	if err != nil {
		return err
	}
	defer reader.Close()

	gathered := make([]digest.Delete, 0, min(file.Rows, deletesAtOnce))
	err = digest.ReadDeletes(reader, x.key, x.rowKey(), func(rows []digest.Delete) error {
		if len(gathered)+len(rows) > deletesAtOnce {
			if err := each(gathered); err != nil {
				return err
			}
			gathered = gathered[:0]
		}
		gathered = append(gathered, rows...)
		return nil
	})
	if err != nil {
		return err
	}
	return each(gathered)
}

func (x *index) dropFilesUnder(deletes *deleteFile) {
	deletes.isUnreadable = true
	x.hasUnreadableDelete = true
	for file := range x.live.targetsOf(deletes.File) {
		x.drop(x.File(nameOf(file)))
	}
}

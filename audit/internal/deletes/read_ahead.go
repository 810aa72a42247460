package deletes

import (
	"context"
	"sync"

	"github.com/tidemark-audit/tidemark/audit/internal/digest"
	"github.com/tidemark-audit/tidemark/audit/internal/ordered"
	"github.com/tidemark-audit/tidemark/audit/internal/table"
)

// Looking up a commit's deletes takes one core. Meanwhile the others digest the rows that the commit adds.

// maxRowsAhead is how many rows of one commit are digested ahead. They take 32 MB.
const maxRowsAhead = 1 << 19

// digestsByFile has all rows of some data files.
type digestsByFile map[*table.File][]digest.Row

// digestAhead starts to read those of some files that fit in memory, and returns a function that waits for them.
// It ends at a file that it cannot read. That is read again in its turn, which tells why.
func (x *index) digestAhead(ctx context.Context, files []*table.File) (wait func() digestsByFile) {
	files = withinRows(files, maxRowsAhead)
	digested := digestsByFile{}
	var background sync.WaitGroup
	background.Go(func() {
		next := 0
		for rows, err := range ordered.Map(ctx, min(x.tracker.Workers, len(files)), ordered.Each(files), x.digestWhole) {
			if err != nil {
				return
			}
			digested[files[next]] = rows
			next++
		}
	})
	return func() digestsByFile {
		background.Wait()
		return digested
	}
}

// withinRows returns some of the files, which together have no more than so many rows.
func withinRows(files []*table.File, most int64) []*table.File {
	var taken []*table.File
	for _, file := range files {
		if file.Rows > 0 && file.Rows <= most {
			taken = append(taken, file)
			most -= file.Rows
		}
	}
	return taken
}

func (x *index) digestWhole(ctx context.Context, file *table.File) ([]digest.Row, error) {
	all := make([]digest.Row, 0, file.Rows)
	err := x.digest(ctx, file, func(rows []digest.Row) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}

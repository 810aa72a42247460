package keys

import (
	"bufio"
	"os"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/internal/digest"
)

// filterBitsPerRow lets about one key in two hundred through that a run does not have.
const filterBitsPerRow = 16

const writeBufferBytes = 256 << 10

// run is a file of rows in the order of their keys. It is written once and never changed.
//
// Its pages hold the rows, then the directory, and then the filter. The directory has the last Key.Hi on each page
// of rows. The filter is a Bloom filter in which each key sets bits of one word, and the words follow the keys' order.
// So keys that are looked up in order read each page once at most, and a few keys read only a few.
type run struct {
	Name        string // of its file
	RowPages    int
	FilterWords int
	Rows        int64            // that were written
	LiveRows    map[uint32]int64 // by data file: those that are neither deleted nor of a dropped file

	live      int64 // the sum of LiveRows
	file      *os.File
	directory []uint64 // nil until it is needed
	isSaved   bool
}

func (r *run) filterPage() int { return r.RowPages + pagesFor(r.RowPages) }

func (r *run) bytes() int64 { return int64(r.filterPage()+pagesFor(r.FilterWords)) * pageBytes }

// filterBits returns the five bits that a key sets in its word.
func filterBits(key digest.Key) uint64 {
	var bits uint64
	for shift := 0; shift < 30; shift += 6 {
		bits |= 1 << (key.Lo >> shift & 63)
	}
	return bits
}

// runWriter takes the rows of a new run, in order.
type runWriter struct {
	run    *run
	out    *bufio.Writer
	page   []byte
	lastHi uint64 // on the page
	filter []uint64
}

// newRunWriter takes about how many rows there will be.
func newRunWriter(folder string, rows int64) (*runWriter, error) {
	file, err := os.CreateTemp(folder, runPattern)
	if err != nil {
		return nil, err
	}
	filter := make([]uint64, rows*filterBitsPerRow/64+1)
	return &runWriter{
		run:    &run{Name: baseName(file), FilterWords: len(filter), LiveRows: map[uint32]int64{}, file: file},
		out:    bufio.NewWriterSize(file, int(min(writeBufferBytes, rows*digest.MaxBytes+3*pageBytes))),
		page:   make([]byte, 0, contentBytes+digest.MaxBytes),
		filter: filter,
	}, nil
}

func (w *runWriter) add(row *digest.Row) error {
	filled := len(w.page)
	w.page = row.Append(w.page)
	if len(w.page) > contentBytes {
		if err := w.endPage(w.page[:filled]); err != nil {
			return err
		}
		w.page = append(w.page[:0], w.page[filled:]...)
	}
	w.lastHi = row.Key.Hi
	w.filter[digest.Scale(row.Key.Hi, len(w.filter))] |= filterBits(row.Key)
	w.run.Rows++
	w.run.live++
	w.run.LiveRows[row.File]++
	return nil
}

func (w *runWriter) endPage(content []byte) error {
	w.run.RowPages++
	w.run.directory = append(w.run.directory, w.lastHi)
	return writePage(w.out, content)
}

func (w *runWriter) finish() error {
	if err := w.endPage(w.page); err != nil {
		return err
	}
	if err := writeWords(w.out, w.run.directory); err != nil {
		return err
	}
	if err := writeWords(w.out, w.filter); err != nil {
		return err
	}
	return w.out.Flush()
}

// cursor goes through the rows of a run, and never back.
type cursor struct {
	run   *run
	pages pageReader

	row      digest.Row
	hasRow   bool   // false before the first, and after the last
	rest     []byte // of the row's page
	nextPage int
}

func (r *run) newCursor() *cursor {
	return &cursor{run: r, pages: pageReader{file: r.file}}
}

// next moves to the next row.
func (c *cursor) next() (err error) {
	for len(c.rest) == 0 && c.nextPage < c.run.RowPages {
		c.rest, err = c.pages.page(c.nextPage)
		if err != nil {
			return err
		}
		c.nextPage++
	}
	c.hasRow = len(c.rest) > 0
	if c.hasRow {
		c.rest = c.row.Decode(c.rest)
	}
	return nil
}

// seek moves on to the first row whose key is not lower than one. The run must have its directory.
func (c *cursor) seek(key digest.Key) error {
	page, _ := slices.BinarySearch(c.run.directory, key.Hi)
	if page >= c.nextPage {
		c.nextPage = page
		c.rest = nil
		if err := c.next(); err != nil {
			return err
		}
	}
	for c.hasRow && c.row.Key.Compare(key) < 0 {
		if err := c.next(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) loadDirectory() (err error) {
	if r.directory != nil {
		return nil
	}
	pages := pageReader{file: r.file}
	directory := make([]uint64, r.RowPages)
	for i := range directory {
		directory[i], err = pages.word(r.RowPages, i)
		if err != nil {
			return err
		}
	}
	r.directory = directory
	return nil
}

// find calls found for each row that has the key of one of some deletes. Those must be in the order of their keys.
func (r *run) find(deletes []digest.Delete, found func(*digest.Row, *digest.Delete)) error {
	if err := r.loadDirectory(); err != nil {
		return err
	}
	filter := pageReader{file: r.file}
	filterPage := r.filterPage()
	rows := r.newCursor()
	for i := range deletes {
		key := deletes[i].Key
		word, err := filter.word(filterPage, digest.Scale(key.Hi, r.FilterWords))
		if err != nil {
			return err
		}
		if word&filterBits(key) != filterBits(key) {
			continue
		}
		err = rows.seek(key)
		for err == nil && rows.hasRow && rows.row.Key == key {
			found(&rows.row, &deletes[i])
			err = rows.next()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

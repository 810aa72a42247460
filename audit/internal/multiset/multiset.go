// Package multiset pairs the equal rows of two sets of files, in bounded memory.
package multiset

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
)

const (
	rowBytes = 28

	// rowsInMemory take 32 MB. More are spread over temporary files by their
	// hash, so that equal rows meet in one file and each file is about that large.
	rowsInMemory = 1 << 20
	maxParts     = 512
)

// Row is a row's 128-bit hash, and where the row is.
type Row struct {
	Hi, Lo   uint64
	Position uint64
	File     uint32
}

// Matcher collects rows, and then pairs them.
type Matcher struct {
	rows  []Row
	parts []*part
}

type part struct {
	file   *os.File
	writer *bufio.Writer
	rows   int
}

// New returns a Matcher for about that many rows.
func New(rows int64) *Matcher { return newMatcher(rows, rowsInMemory) }

func newMatcher(rows, inMemory int64) *Matcher {
	if rows <= inMemory {
		return &Matcher{rows: make([]Row, 0, rows)}
	}
	return &Matcher{parts: make([]*part, min(maxParts, rows/inMemory+1))}
}

// Add takes a row.
func (m *Matcher) Add(r Row) error {
	if m.parts == nil {
		m.rows = append(m.rows, r)
		return nil
	}
	i := r.Hi % uint64(len(m.parts))
	if m.parts[i] == nil {
		file, err := os.CreateTemp("", "tidemark-rows-")
		if err != nil {
			return spillError(err)
		}
		_ = os.Remove(file.Name()) // the open file lives on, and even a kill leaves nothing behind
		m.parts[i] = &part{file: file, writer: bufio.NewWriterSize(file, 32<<10)}
	}
	p := m.parts[i]
	b := binary.LittleEndian.AppendUint64(p.writer.AvailableBuffer(), r.Hi)
	b = binary.LittleEndian.AppendUint64(b, r.Lo)
	b = binary.LittleEndian.AppendUint64(b, r.Position)
	p.rows++
	_, err := p.writer.Write(binary.LittleEndian.AppendUint32(b, r.File))
	return spillError(err)
}

// spillError hides the cause's type: a missing TMPDIR is not a missing data file.
func spillError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use temporary space to compare a large rewrite (set TMPDIR to a folder with room): %s", err.Error())
}

// Match pairs rows of the files numbered below split with equal rows of the
// others, each row at most once, and calls paired for both rows of each pair.
func (m *Matcher) Match(ctx context.Context, split uint32, paired func(Row)) error {
	match(m.rows, split, paired)
	for _, p := range m.parts {
		if p == nil {
			continue
		}
		if err := cmp.Or(ctx.Err(), m.load(p)); err != nil {
			return err
		}
		match(m.rows, split, paired)
	}
	return nil
}

func (m *Matcher) load(p *part) error {
	if err := p.writer.Flush(); err != nil {
		return spillError(err)
	}
	m.rows = slices.Grow(m.rows[:0], p.rows)
	buffer := make([]byte, 4096*rowBytes)
	for len(m.rows) < p.rows {
		b := buffer[:min(len(buffer), (p.rows-len(m.rows))*rowBytes)]
		if _, err := p.file.ReadAt(b, int64(len(m.rows))*rowBytes); err != nil {
			return spillError(err)
		}
		for le := binary.LittleEndian; len(b) > 0; b = b[rowBytes:] {
			m.rows = append(m.rows, Row{Hi: le.Uint64(b), Lo: le.Uint64(b[8:]), Position: le.Uint64(b[16:]), File: le.Uint32(b[24:])})
		}
	}
	return nil
}

func match(rows []Row, split uint32, paired func(Row)) {
	slices.SortFunc(rows, func(a, b Row) int {
		if a.Hi != b.Hi {
			return cmp.Compare(a.Hi, b.Hi)
		}
		return cmp.Or(cmp.Compare(a.Lo, b.Lo), cmp.Compare(a.File, b.File), cmp.Compare(a.Position, b.Position))
	})
	for len(rows) > 0 {
		var left, equal int
		for ; equal < len(rows) && rows[equal].Hi == rows[0].Hi && rows[equal].Lo == rows[0].Lo; equal++ {
			if rows[equal].File < split {
				left++
			}
		}
		for i := range min(left, equal-left) {
			paired(rows[i])
			paired(rows[left+i])
		}
		rows = rows[equal:]
	}
}

// Close frees the temporary files.
func (m *Matcher) Close() {
	for _, p := range m.parts {
		if p != nil {
			_ = p.file.Close()
		}
	}
}

package storage

import (
	"errors"
	"fmt"
	"os"
)

// smallFileBytes is the size up to which one read of a whole local file is
// cheaper than one each for its footer and its columns.
const smallFileBytes = 32 << 10

func (r *Reader) readLocal(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	r.Count(len(data))
	return data, err
}

func (r *Reader) listLocal(folder string) ([]Entry, error) {
	r.Count(0)
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	found, err := dir.ReadDir(-1)
	entries := make([]Entry, len(found))
	for i, e := range found {
		stat := func() (os.FileInfo, error) { return os.Stat(folder + "/" + e.Name()) }
		entries[i] = Entry{Name: e.Name(), Folder: e.IsDir(), Stamp: func() string {
			if info, err := stat(); err == nil {
				return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
			}
			return ""
		}}
		if e.Type()&os.ModeSymlink != 0 {
			info, err := stat()
			entries[i].Folder = err == nil && info.IsDir()
		}
	}
	return entries, err
}

func (r *Reader) openLocal(path string, recordedSize int64) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &part{Closer: f, ReaderAt: readerAt(func(into []byte, offset int64) (int, error) {
		n, err := f.ReadAt(into, offset)
		r.Count(n)
		return n, err
	})}
	info, err := f.Stat()
	if err == nil {
		if p.size = info.Size(); recordedSize > 0 && p.size <= smallFileBytes {
			p.held = make([]byte, p.size)
			_, err = p.ReaderAt.ReadAt(p.held, 0)
		}
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return p, nil
}

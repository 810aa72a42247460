package storage

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// smallFileBytes is the size up to which one read of a whole local file is
// cheaper than one each for its footer and its columns.
const smallFileBytes = 32 << 10

func (r *Reader) readLocal(path string) ([]byte, error) {
	f, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := ReadWhole(f, size)
	r.Count(len(data))
	return data, err
}

// openRegular refuses a pipe or a device, which a table could name to make an audit wait for ever.
func openRegular(path string) (*os.File, int64, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a file", path)
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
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
	f, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	p := &part{Closer: f, size: size, ReaderAt: readerAt(func(into []byte, offset int64) (int, error) {
		n, err := f.ReadAt(into, offset)
		r.Count(n)
		return n, err
	})}
	if recordedSize > 0 && size <= smallFileBytes {
		p.held = make([]byte, size)
		if _, err := p.ReaderAt.ReadAt(p.held, 0); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return p, nil
}

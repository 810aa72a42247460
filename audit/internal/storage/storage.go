// Package storage reads the files of a table and counts what it reads.
package storage

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
)

// File is an open file.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Entry is a file or a folder in a listing.
type Entry struct {
	Name   string
	Folder bool
}

// Meter counts what one audit reads.
type Meter struct {
	Requests, Bytes atomic.Int64
}

func (m *Meter) count(bytes int) {
	m.Requests.Add(1)
	m.Bytes.Add(int64(bytes))
}

// Reader reads files by address. A missing file gives fs.ErrNotExist.
type Reader struct {
	Meter
}

// Normalize gives the one spelling of an address: s3a and s3n become s3, and a
// file URL becomes a path. A % is part of the name, and is never decoded.
func Normalize(address string) string {
	scheme, rest, found := strings.Cut(address, ":/")
	if !found || strings.Contains(scheme, "/") {
		return address
	}
	switch strings.ToLower(scheme) {
	case "s3a", "s3n":
		return "s3:/" + rest
	case "file":
		return "/" + strings.TrimLeft(strings.TrimPrefix(rest, "/localhost/"), "/")
	}
	return address
}

// IsURL reports whether a normalized address is not a local path.
func IsURL(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && !strings.Contains(scheme, "/")
}

func local(address string) error {
	if !IsURL(address) {
		return nil
	}
	scheme, _, _ := strings.Cut(address, "://")
	return fmt.Errorf("%s:// is not supported: mount or copy the table, and audit its folder", scheme)
}

// ReadAll returns a whole file.
func (r *Reader) ReadAll(_ context.Context, address string) ([]byte, error) {
	if err := local(address); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(address)
	r.count(len(data))
	return data, err
}

// List returns what a folder holds.
func (r *Reader) List(_ context.Context, folder string) ([]Entry, error) {
	if err := local(folder); err != nil {
		return nil, err
	}
	r.count(0)
	found, err := os.ReadDir(folder)
	entries := make([]Entry, len(found))
	for i, e := range found {
		entries[i] = Entry{Name: e.Name(), Folder: e.IsDir()}
		if e.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(folder + "/" + e.Name())
			entries[i].Folder = err == nil && info.IsDir()
		}
	}
	return entries, err
}

// Open opens a file to read parts of it.
func (r *Reader) Open(_ context.Context, address string) (File, error) {
	if err := local(address); err != nil {
		return nil, err
	}
	f, err := os.Open(address)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return &localFile{File: f, size: info.Size(), meter: &r.Meter}, nil
}

type localFile struct {
	*os.File
	size  int64
	meter *Meter
}

func (f *localFile) Size() int64 { return f.size }

func (f *localFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	f.meter.count(n)
	return n, err
}
